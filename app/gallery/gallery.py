"""The enrolled faces of one site, and the means of reading a photo against them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection

from app import metrics
from app.faces import Face, FaceReader, Input, Weights, load_embedder
from app.gallery.live import LiveModel, Version
from app.gallery.templates import fingerprint, require_compatible
from app.recognition import Finding, Method, Recogniser, Tuning
from app.store import revisions
from app.store.database import Database


@dataclass(frozen=True)
class Sighting:
    face: Face
    finding: Finding
    version: Version


class Gallery:
    def __init__(self, database: Database, input: Input, weights: Weights, tuning: Tuning) -> None:
        self.database = database
        self.input = input
        self.weights = weights
        self.tuning = tuning
        self.embedder = load_embedder(weights) if input == "photos" else None
        self.reader = FaceReader(input, weights)
        self.recogniser = Recogniser(input, self.embedder, tuning)
        self.fingerprint = fingerprint(self.recogniser)
        self.live = LiveModel(database, self.recogniser)
        self._turn = threading.Lock()

    def find_face(self, photo: bytes) -> Face:
        with metrics.DETECT.time():
            return self.reader.probe(photo)

    def find_faces(self, photo: bytes) -> list[Face]:
        with metrics.DETECT.time():
            return self.reader.every_face(photo)

    def identify(
        self, face: Face, revision: int, method: Method = "fused", claimed: UUID | None = None
    ) -> Sighting:
        version = self.live.at(revision)
        with metrics.DESCRIBE.time():
            probe = self.recogniser.probe(face)
        with metrics.MATCH.time():
            return self.live.ask(
                version, lambda v: Sighting(face, v.model.identify(probe, method, claimed), v)
            )

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Nobody else changes who is enrolled meanwhile, yet doors and identifies go on."""
        with self._turn, self.database.lock("people"):
            yield

    @contextmanager
    def change(self) -> Iterator[Connection]:
        """A durable transaction that may make a new version of the model."""
        with self.database.write() as connection:
            require_compatible(self.recogniser, revisions.lock_head(connection))
            yield connection

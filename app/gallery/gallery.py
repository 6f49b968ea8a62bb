"""The enrolled faces of one site, and the means of reading a photo against them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from uuid import UUID

from sqlalchemy import Connection

from app import metrics
from app.faces import Face, FaceReader, Input, Weights, load_embedder
from app.gallery.live import LiveModel, Version
from app.gallery.templates import fingerprint, require_compatible
from app.problems import Problem
from app.recognition import Answer, Method, Probe, Recogniser, Tuning
from app.store import revisions
from app.store.database import Database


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

    def find_face(self, photo: bytes, *, precise: bool = False) -> Face:
        with metrics.DETECT.time():
            return self.reader.nearest_face(photo, precise=precise)

    def find_faces(self, photo: bytes) -> list[Face]:
        with metrics.DETECT.time():
            return self.reader.every_face(photo)

    def find_portrait(self, photo: bytes) -> Face:
        """A face that is fit to enrol."""
        if not self.recogniser.is_human(face := self.reader.portrait(photo)):
            raise Problem(422, "no_face", "This is not clearly a person's face. Send a clear photo of them.")
        return face

    def probe(self, face: Face, *, two_cores: bool = False) -> Probe:
        with metrics.DESCRIBE.time():
            return self.recogniser.probe(face, two_cores=two_cores)

    def identify(
        self,
        probe: Probe,
        revision: int,
        method: Method = "fused",
        claimed: UUID | None = None,
        *,
        draw: bool = False,
    ) -> Answer:
        def ask(version: Version) -> Answer:
            answer = version.model.identify(probe, method, claimed, draw=draw)
            return replace(answer, model_version=version.revision)

        with metrics.MATCH.time():
            return self.live.ask(self.live.at(revision), ask)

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

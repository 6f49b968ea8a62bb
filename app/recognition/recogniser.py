"""Turns faces into templates, and templates into groups and models."""

from collections.abc import Sequence

import numpy as np

from app.faces import Embedder, Face, Input
from app.recognition.model import Group, Model
from app.recognition.types import Arrays, Member, Training, Tuning
from solver import rdlrr
from solver.lighting import normalise


class Recogniser:
    def __init__(self, input: Input, embedder: Embedder | None, tuning: Tuning) -> None:
        self._tuning = tuning
        self._embedder = embedder if input == "photos" else None
        self.fingerprint = f"{input}/0/{self._embedder.fingerprint if self._embedder else 'none'}"

    def describe(self, face: Face) -> Arrays:
        template = {"grey": face.grey((48, 40)).round().astype(np.uint8)}
        if self._embedder:
            return template | {"embedding": self._embedder.embed(face)}
        return template

    def train(self, members: Sequence[Member]) -> Training:
        greys = np.array([t["grey"] for m in members for t in m.photos.values()], np.float32)
        labels = np.repeat(np.arange(len(members)), [len(m.photos) for m in members])
        trained = rdlrr.train(normalise(greys), labels, lam=self._tuning.lam, alpha=self._tuning.alpha)
        return Training({"D": trained.D, "W": trained.W}, trained.iterations, trained.residuals)

    def group(self, members: Sequence[Member], learnt: Arrays | None) -> Group:
        return Group(members)

    def model(self, groups: Sequence[Group]) -> Model:
        return Model(groups, self._tuning)

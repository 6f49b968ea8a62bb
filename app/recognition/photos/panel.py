"""The witnesses that are heard together, and the cover detector that tells them where to look."""

import numpy as np

from app.faces import Embedder, Face
from app.recognition.photos.appearance import Appearance
from app.recognition.photos.cover import Cover, CoverDetector
from app.recognition.photos.layout import View
from app.recognition.photos.witnesses import Embedding, Texture, Witness
from app.recognition.types import Arrays
from solver.arrays import Floats


class Panel:
    def __init__(self, prior: Arrays, embedder: Embedder | None) -> None:
        self._detector = CoverDetector(**part(prior, "cover"))
        self.witnesses: list[Witness] = [Texture(**part(prior, "texture"))]
        if embedder:
            self.witnesses.append(Embedding(embedder, prior["average_chip"].astype(np.float32)))

    def look(self, face: Face) -> tuple[Appearance, Cover]:
        appearance = Appearance(face)
        return appearance, self._detector.find(appearance)

    def describe(self, appearance: Appearance, cover: Cover, view: View) -> list[Floats]:
        return [witness.describe(appearance, cover.visible * view.area) for witness in self.witnesses]


def part(prior: Arrays, folder: str) -> Arrays:
    return {key.split("/")[1]: array for key, array in prior.items() if key.startswith(f"{folder}/")}

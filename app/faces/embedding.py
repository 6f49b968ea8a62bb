"""SFace, the network that describes a face in 128 numbers."""

from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from app.faces import sface
from app.faces.alignment import CHIP_LANDMARKS
from app.faces.geometry import Pixels, similarity, warp
from app.faces.runtime import open_session
from app.faces.weights import SFACE, Weights
from app.lazy import cached_property

# Where the network was trained to find the five landmarks.
_NETWORK_LANDMARKS = np.array(
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]
)
_FROM_CHIP = similarity(CHIP_LANDMARKS, _NETWORK_LANDMARKS, np.full(5, 0.2))


class Embedder:
    name = "sface"

    def __init__(self, model: bytes, threads: int = 1) -> None:
        self._model = model
        self._session = open_session(model, threads)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Only the maker's file, since the thresholds hold for that very network."""
        return cls(sface.quantise(SFACE.read(path)))

    @cached_property
    def on_two_cores(self) -> "Embedder":
        """The same embeddings a third sooner, for a third more work."""
        return Embedder(self._model, threads=2)

    def embed(self, chip: Pixels) -> NDArray[np.float32]:
        """A unit vector."""
        embedding = self._run(chip)
        return embedding / np.linalg.norm(embedding)

    def strength(self, chip: Pixels) -> float:
        """The raw embedding's length: about 12 for a clear face, 10 for a covered one, 6 for an animal."""
        return float(np.linalg.norm(self._run(chip)))

    def _run(self, chip: Pixels) -> NDArray[np.float32]:
        face = cv2.cvtColor(network_input(chip), cv2.COLOR_RGB2RGBA)
        return np.asarray(self._session.run(None, {"face": face[None]})[0][0])


def network_input(chip: Pixels) -> Pixels:
    return warp(chip, _FROM_CHIP, (sface.SIDE, sface.SIDE))


def load_embedder(weights: Weights) -> Embedder | None:
    return weights.load(SFACE, Embedder.read)

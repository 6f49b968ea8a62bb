"""What hides this face? Judged without the gallery, which may be wearing the same mask."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from app.recognition.photos.appearance import Appearance
from app.recognition.photos.layout import EYES, FACE, GRID, HEAD, MOUTH, View, cut, resample, share
from solver.arrays import Floats
from solver.filters import blur

CELLS = (12, 10)  # the detector answers for each of these parts of the head


@dataclass(frozen=True)
class Cover:
    visible: Floats  # on the grid, from 0 to 1

    @property
    def view(self) -> View:
        """The view that leaves the cover out."""
        if share(self.visible, MOUTH) < 0.4:
            return View.ABOVE_MASK
        return View.WITHOUT_EYES if share(self.visible, EYES) < 0.5 else View.WHOLE

    @property
    def hidden(self) -> float:
        return 1 - share(self.visible, FACE)

    def shown(self, view: View) -> float:
        """How much of a view's part of the face is visible."""
        return share(self.visible * view.area, FACE) / share(view.area, FACE)


@dataclass(frozen=True)
class CoverDetector:
    """A network of one hidden layer, trained on faces under drawn masks, glasses and patches."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    def find(self, appearance: Appearance) -> Cover:
        layer = np.maximum(clues(appearance) @ self.first + self.first_bias, 0)
        covered = expit(layer @ self.second + self.second_bias).reshape(CELLS)
        # Faint suspicions are dropped and likely ones made certain, so a cover's rim goes with it.
        return Cover(np.clip((0.55 - resample(covered, HEAD, GRID)) / 0.3, 0, 1))


def clues(appearance: Appearance) -> Floats:
    """Structure, tone, roughness and colour across the head, each relative to the head's own level."""
    head = appearance.head
    tone = blur(head, 0.5, stride=2)
    roughness = np.log(blur(np.square(head - blur(head, 1.5)), 1.0, stride=4) + 1e-4)
    colours = np.log(
        cv2.resize(cut(appearance.face.chip, HEAD), CELLS[::-1], interpolation=cv2.INTER_AREA) + 8.0
    )
    tints = np.diff(colours).reshape(-1, 2)
    parts = [
        3 * appearance.head_edges,
        3 * blur(appearance.face_edges, 0.3, stride=2),
        1.5 * (tone - tone.mean()),
        0.5 * (roughness - roughness.mean()),
        4 * (tints - tints.mean(axis=0)),
    ]
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)

"""The sources of evidence about a photo. Each describes only what is visible."""

from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

import cv2
import numpy as np

from app.faces import CHIP, Embedder
from app.recognition.photos.appearance import Appearance
from app.recognition.photos.layout import FACE, GRID, HEAD, WHOLE_CHIP, resample
from solver import curvature
from solver.arrays import Floats

_EDGES_MIRRORED = [4, 3, 2, 1, 0, 7, 6, 5]
_NEARLY_ALL = 0.999


class Witness(Protocol):
    @property
    def name(self) -> str:
        """Under which the prior holds what it knows of this witness."""

    def describe(self, appearance: Appearance, visible: Floats) -> Floats:
        """Numbers that differ between people. Where `visible` is 0, they are those of an average face."""


@dataclass(frozen=True)
class Texture:
    """Edges and lines, folded along the nose: folding evens out pose, light and a cover on one side."""

    average_edges: Floats
    average_lines: Floats
    average_head: Floats
    name: ClassVar[str] = "texture"

    def describe(self, appearance: Appearance, visible: Floats) -> Floats:
        on_face = resample(visible, FACE, appearance.face_edges.shape[1:])
        on_head = resample(visible, HEAD, appearance.head_edges.shape[1:])
        parts = [
            _fold(appearance.face_edges - self.average_edges, on_face, _EDGES_MIRRORED),
            _fold(appearance.face_lines - self.average_lines, on_face, curvature.MIRRORED),
            _fold(appearance.head_edges - self.average_head, on_head, _EDGES_MIRRORED),
        ]
        return np.concatenate([part.ravel() for part in parts])


def _fold(histograms: Floats, visible: Floats, mirrored: list[int]) -> Floats:
    seen = histograms * visible
    folded = (seen + seen[mirrored, :, ::-1]) / np.maximum(visible + visible[:, ::-1], 1)
    half: Floats = folded[..., : visible.shape[1] // 2]
    return half


@dataclass(frozen=True)
class Embedding:
    """A network's description of the chip, with the average face painted over what is hidden."""

    embedder: Embedder
    average_chip: Floats

    @property
    def name(self) -> str:
        return self.embedder.fingerprint

    def describe(self, appearance: Appearance, visible: Floats) -> Floats:
        face = appearance.face
        if visible.min() > _NEARLY_ALL:
            return self.embedder.embed(face)
        kept = resample(visible, WHOLE_CHIP, (CHIP, CHIP))
        skin = (resample(visible * _SKIN, WHOLE_CHIP, (CHIP, CHIP)) + 1e-6).ravel()
        tint = (skin @ face.chip.reshape(-1, 3)) / (skin @ self.average_chip.reshape(-1, 3))
        paint = cv2.convertScaleAbs(cv2.transform(self.average_chip, np.diag(tint)))
        chip = np.asarray(cv2.blendLinear(face.chip, paint, kept, 1 - kept), np.uint8)
        return self.embedder.embed(replace(face, chip=chip))


_SKIN = np.zeros(GRID, np.float32)  # the middle of the face, whose colour the paint takes
_SKIN[5:19, 4:16] = 1

"""Registration refined against the gallery, in the manner of RASL: the ablation's "refined" variant."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from app.faces import CHIP, Face
from app.faces.alignment import INNER_FACE
from app.faces.geometry import Pixels
from app.recognition.types import SHAPE
from solver.arrays import Floats, flat
from solver.lighting import local_contrast

RANK = 8
STEPS = 6
_LEFT, _TOP, _RIGHT, _BOTTOM = INNER_FACE
_PIXEL = (_RIGHT - _LEFT) / SHAPE[1]
_CENTRE = np.array([_LEFT + _RIGHT, _TOP + _BOTTOM]) / 2
_DOWN, _ACROSS = np.indices(SHAPE) - (np.array(SHAPE)[:, None, None] - 1) / 2


class Refiner:
    """Moves a face until it is the gallery's low-rank part plus a sparse error."""

    def __init__(self, gallery: Sequence[Face]) -> None:
        for _ in range(3):
            self._basis = np.linalg.svd(flat(np.stack([_detail(face) for face in gallery])), False)[2][:RANK]
            gallery = [self.refine(face) for face in gallery]

    def refine(self, face: Face) -> Face:
        """Gauss-Newton on the l1 norm of the error, by reweighted least squares."""
        warp, moved, weights = np.zeros(4), face, np.ones(SHAPE).ravel()
        for _ in range(STEPS):
            detail = _detail(moved)
            down, across = np.gradient(detail)
            motions = [across * _ACROSS + down * _DOWN, down * _ACROSS - across * _DOWN, across, down]
            terms = np.vstack([flat(np.stack(motions)), -self._basis])
            step = np.linalg.solve((terms * weights) @ terms.T, -(terms * weights) @ detail.ravel())
            weights = 1 / np.maximum(np.abs(detail.ravel() + step @ terms), 0.2)
            warp += step[:4]
            moved = replace(face, chip=_warped(face.chip, *warp))
        return moved


def _detail(face: Face) -> Floats:
    detail: Floats = local_contrast(face.grey(SHAPE)[None], scale=4.0, faint=0.05)[0]
    return detail


def _warped(chip: Pixels, growth: float, turn: float, across: float, down: float) -> Pixels:
    linear = np.array([[1 + growth, -turn], [turn, 1 + growth]])
    matrix = np.column_stack([linear, _CENTRE - linear @ _CENTRE + _PIXEL * np.array([across, down])])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cast(
        Pixels, cv2.warpAffine(chip, matrix, (CHIP, CHIP), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    )

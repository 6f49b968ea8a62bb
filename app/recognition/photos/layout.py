"""The parts of a chip: the head, the face within it, and what a mask or sunglasses leave of them."""

from enum import IntEnum
from functools import cache

import numpy as np

from app.faces import CHIP
from app.faces.alignment import INNER_FACE
from solver.arrays import Floats

Box = tuple[int, int, int, int]  # left, top, right, bottom

HEAD: Box = (36, 21, 156, 165)
FACE: Box = INNER_FACE
WHOLE_CHIP: Box = (0, 0, CHIP, CHIP)
EYES: Box = (54, 57, 138, 78)
MOUTH: Box = (66, 108, 126, 144)
GRID = (24, 20)  # maps of what is visible lie over HEAD, in cells of 6 pixels


class View(IntEnum):
    """Faces are compared in the view that the probe shows, so that a cover is never evidence."""

    WHOLE = 0
    ABOVE_MASK = 1
    WITHOUT_EYES = 2

    @property
    def area(self) -> Floats:
        """1 where this view looks, on the grid."""
        area: Floats = _AREAS[self]
        return area


_AREAS = np.ones((len(View), *GRID), np.float32)
_AREAS[View.ABOVE_MASK, 10:] = 0
_AREAS[View.WITHOUT_EYES, 5:11] = 0


def cut(image: np.ndarray, box: Box) -> np.ndarray:
    left, top, right, bottom = box
    return image[top:bottom, left:right]


def resample(head_map: Floats, box: Box, shape: tuple[int, int]) -> Floats:
    """A map that lies over HEAD, interpolated over another box. Beyond HEAD its edge carries on."""
    rows = _interpolation(HEAD[1], HEAD[3], head_map.shape[0], box[1], box[3], shape[0])
    cols = _interpolation(HEAD[0], HEAD[2], head_map.shape[1], box[0], box[2], shape[1])
    return rows @ head_map @ cols.T


def share(head_map: Floats, box: Box) -> float:
    """The map's mean over a box."""
    return float(resample(head_map, box, (12, 10)).mean())


@cache
def _interpolation(start: int, end: int, cells: int, new_start: int, new_end: int, new_cells: int) -> Floats:
    centres = start + (np.arange(cells) + 0.5) * (end - start) / cells
    wanted = new_start + (np.arange(new_cells) + 0.5) * (new_end - new_start) / new_cells
    return np.stack([np.interp(wanted, centres, one) for one in np.eye(cells)], axis=1).astype(np.float32)

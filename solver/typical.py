"""The mean of many faces, as a prior for what an uncovered face looks like.

`python -m bench.typical_face` rebuilds it from lfw/train.
"""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from scipy import ndimage

from solver.arrays import Floats, flat, unit
from solver.recovery import structure

FILE = Path(__file__).with_name("typical_face.npy")
_MEAN_FACE = np.load(FILE).astype(np.float32)
_EYE_ROW = 8


def typical_face(photos: Floats) -> Floats:
    """The mean face, framed as `photos` are. Data sets crop faces differently."""
    faces, structures = _framings(photos.shape[1:])
    best: Floats = faces[np.argmax(structures @ structure(photos).mean(axis=0).ravel())]
    return best


@cache
def _framings(shape: tuple[int, int]) -> tuple[Floats, Floats]:
    rows, cols = _MEAN_FACE.shape
    middle = (cols - 1) / 2
    down, across = np.meshgrid(
        np.linspace(0, rows - 1, shape[0]), np.linspace(-middle, middle, shape[1]), indexing="ij"
    )
    places = [
        [_EYE_ROW + (down - _EYE_ROW - drop) / height, middle + across / width]
        for drop, height, width in product((0, 2, 4, 6, 8), (0.9, 1, 1.1), (0.8, 0.9, 1))
    ]
    faces = np.stack([ndimage.map_coordinates(_MEAN_FACE, at, order=1, mode="nearest") for at in places])
    return faces, flat(unit(structure(faces)))

"""Histograms of curvature: the lines and spots that gradient orientations blur into pairs of edges."""

import numpy as np

from solver.arrays import Floats
from solver.filters import blur

# The channel that takes each one's place when the image is mirrored: the two diagonals swap.
MIRRORED = [0, 1, 3, 2, 4, 5, 7, 6]
_FLAT = 2.5e-4  # less curvature than this is noise


def histograms(images: Floats, smoothing: float, pooling: float, cell: int) -> Floats:
    """Describe (n, rows, cols) images as (n, 8, rows // cell, cols // cell): valleys, then ridges.

    Each comes in four directions: across, down, and the two diagonals.
    """
    p = np.pad(blur(images, smoothing), ((0, 0), (1, 1), (1, 1)), "edge")
    twice = 2 * p[:, 1:-1, 1:-1]
    across = p[:, 1:-1, 2:] + p[:, 1:-1, :-2] - twice
    down = p[:, 2:, 1:-1] + p[:, :-2, 1:-1] - twice
    falling = (p[:, 2:, 2:] + p[:, :-2, :-2] - twice) / 2
    rising = (p[:, 2:, :-2] + p[:, :-2, 2:] - twice) / 2
    bends = np.stack([across, down, falling, rising], axis=1)
    squares = np.square(bends)
    squares /= squares.sum(axis=1, keepdims=True) + _FLAT**2
    valleys = squares * (bends > 0)
    return np.sqrt(blur(np.concatenate([valleys, squares - valleys], axis=1), pooling, cell))

"""Histograms of gradient orientation. They drop the gradient's size, and with it most of the lighting."""

import numpy as np

from solver.arrays import Floats
from solver.filters import blur

DIRECTIONS = 8
CELL = 2

_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COMPASS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)
# Flatter than this, in grey levels a pixel, a gradient is rounding noise and has no direction.
_FLAT = 1e-2


def histograms(images: Floats, smoothing: float = 0.5, pooling: float = 1.0) -> Floats:
    """Describe (n, rows, cols) grey levels as (n, 8, rows / 2, cols / 2) centred histograms.

    Each pixel votes max(cos, 0)⁴ for each signed direction. Votes are pooled by a Gaussian of `pooling`
    pixels, square-rooted, and centred over the directions, so that a flat or noisy area is near zero.
    """
    n, rows, cols = images.shape
    down, across = np.gradient(blur(images, smoothing), axis=(1, 2))
    gradients = np.stack([across, down], axis=1).reshape(n, 2, -1)
    gradients /= np.sqrt(across**2 + down**2).reshape(n, 1, -1) + _FLAT
    votes = np.square(np.square(np.maximum(_COMPASS @ gradients, 0)))
    pooled = np.sqrt(blur(votes.reshape(n, DIRECTIONS, rows, cols), pooling, CELL))
    centred: Floats = pooled - pooled.mean(axis=1, keepdims=True)
    return centred

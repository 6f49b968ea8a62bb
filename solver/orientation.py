"""Histograms of gradient orientation. They drop the gradient's size, and with it most of the lighting."""

import numpy as np

from solver.arrays import Floats
from solver.filters import blur

DIRECTIONS = 8

_ANGLES = np.arange(DIRECTIONS // 2) * 2 * np.pi / DIRECTIONS
_AXES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)
_FLAT = 1e-4  # a gradient smaller than this is rounding error, and has no direction
_BATCH = 8  # images at a time, so that the votes stay in the processor's cache


def histograms(
    images: Floats, smoothing: float = 0.5, pooling: float = 1.0, cell: int = 2, opposite: float = 0.0
) -> Floats:
    """Describe (n, rows, cols) images as (n, 8, rows // cell, cols // cell) centred histograms.

    Each pixel votes max(cos, 0)⁴ for each signed direction, and `opposite` times that for its reverse,
    since light from the other side reverses a gradient. Votes are pooled by a Gaussian of `pooling` pixels,
    square-rooted, and centred over the directions, so that a flat or noisy area is near zero.
    """
    images = images - images[:, :1, :1]  # so that blurring a blank image leaves no rounding error
    batches = (blur(images[start : start + _BATCH], smoothing) for start in range(0, len(images), _BATCH))
    pooled = np.concatenate([blur(_votes(batch), pooling, cell) for batch in batches])
    roots = np.sqrt(pooled + opposite * np.roll(pooled, DIRECTIONS // 2, axis=1))
    centred: Floats = roots - roots.mean(axis=1, keepdims=True)
    return centred


def _votes(images: Floats) -> Floats:
    n, rows, cols = images.shape
    down, across = np.gradient(images, axis=(1, 2))
    gradients = np.stack([across, down], axis=1).reshape(n, 2, -1)
    gradients /= np.sqrt(across**2 + down**2).reshape(n, 1, -1) + _FLAT
    cosines = _AXES @ gradients
    strength = np.square(np.square(cosines))
    forward = strength * (cosines > 0)
    return np.concatenate([forward, strength - forward], axis=1).reshape(n, DIRECTIONS, rows, cols)

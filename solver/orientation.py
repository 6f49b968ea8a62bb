"""Histograms of gradient orientation. They drop the gradient's size, and with it most of the lighting."""

import numpy as np

from solver.arrays import Floats, unit
from solver.filters import blur, shrink
from solver.lighting import normalise

DIRECTIONS = 8
CELL = 4  # pixels
LAYERS = DIRECTIONS + 4  # of an orientation image: the directions, then each cell's four half-size pixels
_PIXEL_WEIGHT = 0.5

_ANGLES = np.arange(DIRECTIONS // 2) * 2 * np.pi / DIRECTIONS
_AXES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)
_FLAT = 1e-4  # a gradient smaller than this is rounding error, and has no direction
_BATCH = 8  # images at a time, so that the votes stay in the processor's cache


def orientation_image(images: Floats) -> Floats:
    """What RDLRR works on: (n, rows, cols) grey levels as unit matrices with a row for each row of cells.

    The layers stand side by side. A mask or sunglasses then spoils only a few rows, so it is of low rank,
    as the nuclear norm assumes. The pixels are light-normalised, and tell people apart in the dark.
    """
    directions = histograms(np.log(images + 2), 0.5, 1.7, CELL, 0.3).swapaxes(1, 2)
    n, rows, _, cols = directions.shape
    pixels = normalise(shrink(images[:, : rows * CELL, : cols * CELL], 2)).reshape(n, rows, 2, cols, 2)
    layers = [unit(directions), _PIXEL_WEIGHT * pixels.swapaxes(3, 4).reshape(n, rows, 4, cols)]
    return unit(np.concatenate(layers, axis=2).reshape(n, rows, -1))


def by_layer(matrices: Floats) -> Floats:
    """A view of orientation images as (..., layers, rows, cols)."""
    return matrices.reshape(*matrices.shape[:-1], LAYERS, -1).swapaxes(-2, -3)


def weighted(matrices: Floats, weights: Floats) -> Floats:
    """A stack of orientation images with a weight for each cell, at unit norm again."""
    return unit(matrices * np.tile(weights, LAYERS))


def agreement(a: Floats, b: Floats, reach: float = 1.1) -> Floats:
    """The cosine of orientation images around each cell."""
    both, own, other = (blur(by_layer(x * y).sum(axis=-3), reach) for x, y in ((a, b), (a, a), (b, b)))
    return np.asarray(both / np.sqrt(own * other + 1e-12), np.float32)


def detail(matrices: Floats) -> Floats:
    """A stack of orientation images without the broad shapes, which light and shadow make."""
    fine = matrices.copy()
    directions = by_layer(fine)[:, :DIRECTIONS]
    directions -= blur(directions, 0.8)
    return unit(fine)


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

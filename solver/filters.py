"""Linear filters on small images. At this size two matrix products beat a convolution."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from solver.arrays import Floats


def blur(images: Floats, sigma: float, stride: int = 1) -> Floats:
    """Gaussian blur over the last two axes, averaged down by `stride`."""
    rows, cols = images.shape[-2:]
    return _gaussian(rows, sigma, stride) @ images @ _gaussian(cols, sigma, stride).T


def shrink(images: Floats, factor: int) -> Floats:
    """The mean of each block of `factor` × `factor` pixels."""
    return blur(images, 0.01, factor)


def resize(images: Floats, shape: tuple[int, ...]) -> Floats:
    """Linear interpolation over the last two axes. To make an image much smaller, use `shrink`."""
    rows, cols = images.shape[-2:]
    return _interpolation(rows, shape[-2]) @ images @ _interpolation(cols, shape[-1]).T


@lru_cache(maxsize=64)
def _interpolation(size: int, new_size: int) -> Floats:
    places = (np.arange(new_size) + 0.5) * size / new_size - 0.5
    return np.array([np.interp(places, np.arange(size), one) for one in np.eye(size)], np.float32).T


@lru_cache(maxsize=64)
def _gaussian(size: int, sigma: float, stride: int) -> Floats:
    matrix = ndimage.gaussian_filter1d(np.eye(size), sigma, axis=0)
    cells = matrix[: size - size % stride].reshape(-1, stride, size)
    return np.asfortranarray(cells.mean(axis=1), dtype=np.float32)

"""Linear filters on small images. At this size two matrix products beat a convolution."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from solver.arrays import Floats


def blur(images: Floats, sigma: float, stride: int = 1) -> Floats:
    """Gaussian blur over the last two axes, averaged down by `stride`."""
    rows, cols = images.shape[-2:]
    return _gaussian(rows, sigma, stride) @ images @ _gaussian(cols, sigma, stride).T


@lru_cache(maxsize=64)
def _gaussian(size: int, sigma: float, stride: int) -> Floats:
    matrix = ndimage.gaussian_filter1d(np.eye(size), sigma, axis=0)
    cells = matrix[: size - size % stride].reshape(-1, stride, size)
    return np.asfortranarray(cells.mean(axis=1), dtype=np.float32)

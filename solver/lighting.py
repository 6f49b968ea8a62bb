"""Take the lighting out of a face, so that what remains tells people apart."""

import numpy as np

from solver.arrays import Floats, unit
from solver.filters import blur

_DARK = 2.0  # grey levels added before the logarithm, so that it does not magnify noise in black areas


def normalise(images: Floats) -> Floats:
    """The fine local contrast of (n, rows, cols) grey levels, squashed, at unit norm."""
    return unit(np.tanh(local_contrast(images, scale=1.0, faint=0.01)))


def local_contrast(images: Floats, scale: float, faint: float) -> Floats:
    """Detail finer than `scale` pixels, at about unit strength wherever its contrast exceeds `faint`.

    The logarithm turns light into an offset, a difference of Gaussians removes it, and the division stops
    a shadow's or an occluder's edge from outweighing the face.
    """
    logs = np.log(images + _DARK)
    logs = blur(logs - logs.max(axis=(1, 2), keepdims=True), 0.5)  # a blank image is exactly zero
    detail = logs - blur(logs, scale)
    return detail / (np.sqrt(blur(detail**2, scale)) + faint)

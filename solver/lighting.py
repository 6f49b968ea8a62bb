"""Take the lighting out of a face, so that what remains tells people apart."""

import numpy as np

from solver.arrays import Floats, unit
from solver.filters import blur

_DARK = 2.0  # grey levels added before the logarithm, so that it does not magnify noise in black areas
_FAINT = 0.01  # contrast below this is not stretched


def normalise(images: Floats) -> Floats:
    """Unit-norm local contrast of (n, rows, cols) grey levels.

    The logarithm turns light into an offset, a difference of Gaussians removes it, and dividing by the
    local contrast stops a shadow's or an occluder's edge from outweighing the face.
    """
    logs = blur(np.log(images + _DARK), 0.5)
    detail = logs - blur(logs, 1.0)
    contrast = np.sqrt(blur(detail**2, 1.0))
    return unit(np.tanh(detail / (contrast + _FAINT)))

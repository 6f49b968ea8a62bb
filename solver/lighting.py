"""Take the lighting out of a face, so that what remains tells people apart."""

import numpy as np

from solver.arrays import Floats, unit
from solver.filters import blur


def normalise(images: Floats) -> Floats:
    """Unit-norm local contrast of the logarithm of (n, rows, cols) grey levels."""
    logs = np.log(images + 4)
    detail = logs - blur(logs, 1.5)
    contrast = np.sqrt(blur(detail**2, 2.0))
    return unit(np.tanh(detail / (contrast + 0.01)))

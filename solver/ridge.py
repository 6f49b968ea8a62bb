"""Regularised least squares, the inner step of every solver here."""

import numpy as np
from scipy import linalg

from solver.arrays import Floats


def ridge_inverse(gram: Floats, penalty: float) -> Floats:
    """(G + penalty·I)⁻¹ for a Gram matrix G, through its Cholesky factor in double precision."""
    shifted = gram + penalty * np.eye(len(gram))
    return linalg.inv(shifted, assume_a="pos", overwrite_a=True, check_finite=False).astype(np.float32)

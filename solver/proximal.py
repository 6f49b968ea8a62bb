"""Proximal operators: each returns the A that minimises  t·norm(A) + ½‖A - M‖²."""

import numpy as np

from solver.arrays import Floats


def shrink_entries(matrix: Floats, threshold: float) -> Floats:
    """For the l1 norm: sign(M)·max(|M| - t, 0)."""
    return matrix - np.clip(matrix, -threshold, threshold)


def shrink_singular_values(matrices: Floats, threshold: float) -> Floats:
    """For the nuclear norm of each matrix in the last two axes: U·max(S - t, 0)·Vᵀ, with t above 0.

    It is computed as M·V·max(1 - t/S, 0)·Vᵀ from the smaller Gram matrix, which is quicker than an SVD.
    """
    if matrices.shape[-2] < matrices.shape[-1]:
        return shrink_singular_values(matrices.mT, threshold).mT
    squares, vectors = np.linalg.eigh(matrices.mT @ matrices)
    kept = 1 - threshold / np.sqrt(np.maximum(squares, threshold**2))
    shrunk: Floats = matrices @ ((vectors * kept[..., None, :]) @ vectors.mT)
    return shrunk

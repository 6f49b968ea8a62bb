"""Low-rank representation (Liu et al. 2013), which cleans images by writing each in terms of the others."""

import numpy as np

from solver.arrays import Floats, flat
from solver.proximal import shrink_entries, shrink_singular_values
from solver.ridge import ridge_inverse


def represent(
    images: Floats,
    lam: float,
    *,
    atoms: Floats | None = None,
    mu: float = 1.0,
    rho: float = 1.3,
    tolerance: float = 1e-3,
    max_iterations: int = 60,
) -> tuple[Floats, Floats]:
    """Minimise ‖Z‖* + lam·‖E‖₁  subject to  X = DZ + E, by inexact ALM. Return Z and the images DZ.

    Images have unit norm. D is `atoms`, or else X itself. Z has a column for each image.
    """
    X, D = flat(images), flat(images if atoms is None else atoms)
    inverse = ridge_inverse(D @ D.T, 1)
    Z = np.zeros((len(D), len(X)), np.float32)
    E, Y1, Y2 = np.zeros_like(X), np.zeros_like(X), np.zeros_like(Z)
    for _ in range(max_iterations):
        J = shrink_singular_values(Z + Y2, 1 / mu)
        Z = inverse @ (D @ (X - E + Y1).T + J - Y2)
        DZ = Z.T @ D
        E = shrink_entries(X - DZ + Y1, lam / mu)
        R1, R2 = X - DZ - E, Z - J
        if max(np.linalg.norm(R1), np.linalg.norm(R2)) <= tolerance * np.linalg.norm(X):
            break
        Y1[:], Y2[:] = (Y1 + R1) / rho, (Y2 + R2) / rho
        mu *= rho
    return Z, DZ.reshape(images.shape)

"""Sparse coding over a fixed set of atoms."""

import numpy as np

from solver.arrays import Floats
from solver.proximal import shrink_entries
from solver.ridge import ridge_inverse


class Lasso:
    """A Gram matrix AᵀA, factorised once for  min ½‖y - Az‖² + lam·‖z‖₁."""

    def __init__(self, gram: Floats, lam: float, mu: float = 0.2) -> None:
        self._lam, self._mu = lam, mu
        self._inverse = ridge_inverse(gram, mu)

    def solve(self, correlations: Floats, tolerance: float = 1e-3, max_iterations: int = 200) -> Floats:
        """The code z, by ADMM, from Aᵀy. Several columns are solved at once."""
        sparse, dual = np.zeros_like(correlations), np.zeros_like(correlations)
        for _ in range(max_iterations):
            dense = self._inverse @ (correlations + self._mu * (sparse - dual))
            previous, sparse = sparse, shrink_entries(dense + dual, self._lam / self._mu)
            dual += dense - sparse
            if max(np.abs(dense - sparse).max(), np.abs(sparse - previous).max()) < tolerance:
                break
        return sparse

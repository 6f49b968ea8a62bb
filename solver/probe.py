"""Split one probe into a face and an error image. No probe affects another's answer."""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Floats, flat
from solver.proximal import shrink_singular_values
from solver.ridge import ridge_inverse

GAMMA = 1.0
_RELAXATION = 1.6


@dataclass(frozen=True)
class Split:
    z: Floats  # (atoms,)
    E: Floats  # (rows, cols): x - Dz
    iterations: int


class Dictionary:
    """Atoms, factorised once for  min (gamma/2)·‖z‖² + ‖E‖*  subject to  x = Dz + E."""

    def __init__(self, atoms: Floats, gamma: float = GAMMA, mu: float = 15.0) -> None:
        self._atoms = flat(atoms)
        self._mu = mu
        self._inverse = ridge_inverse(self._atoms @ self._atoms.T, gamma / mu)

    def split(self, x: Floats, tolerance: float = 1e-2, max_iterations: int = 50) -> Split:
        """Solve for a unit-norm image by over-relaxed ADMM, until a step moves Dz less than `tolerance`."""
        z, face = self._fit(x)
        dual = np.zeros_like(x)
        iterations, step = 0, np.inf
        while step > tolerance and iterations < max_iterations:
            error = shrink_singular_values(x - face + dual, 1 / self._mu)
            target = x + dual - (_RELAXATION * error + (1 - _RELAXATION) * (x - face))
            previous = face
            z, face = self._fit(target)
            dual = target - face
            iterations, step = iterations + 1, float(np.linalg.norm(face - previous))
        return Split(z, x - face, iterations)

    def code(self, image: Floats) -> Floats:
        """The z of a ridge fit, with no E."""
        return self._inverse @ (self._atoms @ image.ravel())

    def _fit(self, image: Floats) -> tuple[Floats, Floats]:
        z = self.code(image)
        return z, (z @ self._atoms).reshape(image.shape)

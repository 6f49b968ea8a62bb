"""x = Dz + E: a probe as a blend of some people's atoms and nobody's, and an error of low rank."""

from dataclasses import dataclass

import numpy as np

from app.lazy import cached_property
from app.recognition.prior import prior
from solver.arrays import Floats, Labels, flat, one_hot
from solver.orientation import agreement, detail, weighted
from solver.probe import Dictionary
from solver.ridge import ridge_inverse

_RIDGE = 0.3
_ITERATIONS = 3  # more change no ranking
_AGREES, _WEIGHT_OF_E = 0.45, 3.0  # a cosine of x and Dz that says nothing, and the log odds for each unit


@dataclass(frozen=True)
class Decomposition:
    z: Floats  # of the people's atoms
    Wz: Floats
    Dz: Floats

    def odds(self, x: Floats) -> Floats:
        """For each cell, the log odds that it is hidden, as far as the error x - Dz tells.

        A small error clears no cell, since the atoms may wear the same cover.
        """
        return np.asarray(_WEIGHT_OF_E * (_AGREES - agreement(x, self.Dz)).clip(0), np.float32)


class Decomposer:
    """Some people's part of D and W. With `visible`, atoms and probes are compared in those cells alone."""

    def __init__(self, D: Floats, W: Floats, gamma: float, visible: Floats | None = None) -> None:
        self._atoms = np.concatenate([D, prior().nobody])
        self._W = W
        self._dictionary = Dictionary(
            self._atoms if visible is None else weighted(self._atoms, visible), gamma
        )

    def decompose(self, x: Floats) -> Decomposition:
        z = self._dictionary.split(x, max_iterations=_ITERATIONS).z
        own = z[: self._W.shape[1]]
        return Decomposition(own, self._W @ own, (z @ flat(self._atoms)).reshape(x.shape))

    def without_error(self, x: Floats) -> Floats:
        """Wz if E is held at 0. When nearly all is covered, the rim that shows is of low rank itself."""
        return self._W @ self._dictionary.code(x)[: self._W.shape[1]]

    def in_detail(self, x: Floats) -> Floats:
        """Wz on the fine detail alone, which a stranger can't borrow by standing in somebody's light."""
        return np.asarray(self._detail @ detail(x[None]).ravel())

    @cached_property
    def _detail(self) -> Floats:
        """Many photos make a long row, which scores strangers highly too. So none exceeds the median's."""
        rows = self._W @ _ridge(flat(detail(self._atoms)))[: self._W.shape[1]]
        lengths = np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
        return np.asarray(rows * np.minimum(np.median(lengths) / lengths, 1))


def split_over(D: Floats, x: Floats, gamma: float) -> Floats:
    """The z of x = Dz + E over these atoms alone."""
    return Dictionary(D, gamma).split(x, max_iterations=_ITERATIONS).z


def classifier(atoms: Floats, labels: Labels) -> Floats:
    """A row for each label, whose product with x is that label's share in a ridge fit of x."""
    return one_hot(labels) @ _ridge(atoms)


def _ridge(atoms: Floats) -> Floats:
    return ridge_inverse(atoms @ atoms.T, _RIDGE) @ atoms

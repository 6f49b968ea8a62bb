"""The people against whom a probe is decomposed. Each factorisation is made when it is first needed."""

from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

import numpy as np
from scipy.linalg import block_diag

from app.recognition.person import Person
from app.recognition.types import owners
from solver import lh_esrc as esrc
from solver.arrays import Floats, Labels, flat, one_hot, unit
from solver.filters import blur
from solver.lighting import normalise
from solver.probe import Dictionary
from solver.ridge import ridge_inverse

_RIDGE = 0.3


class Shortlist:
    def __init__(self, people: Iterable[Person], gamma: float) -> None:
        self.people = list(people)
        self._gamma = gamma

    @cached_property
    def labels(self) -> Labels:
        return owners([person.member for person in self.people])

    def rdlrr(self, grey: Floats) -> Floats:
        """Wz, where x = Dz + E."""
        return self._classifier @ self._dictionary.split(normalise(grey[None])[0]).z

    def lh_esrc(self, grey: Floats) -> Floats:
        return self._esrc.scores(grey)

    def ridge(self, edges: Floats) -> Floats:
        """Each person's share in a ridge fit of a crop's orientation histograms."""
        return np.asarray(self._ridge @ edges.ravel())

    def detail(self, edges: Floats) -> Floats:
        """The same without the broad shapes, which light and shadow make."""
        return np.asarray(self._detail @ _fine(edges[None])[0])

    @cached_property
    def mean_edges(self) -> Floats:
        means = [person.member.stack("edges").mean(axis=0) for person in self.people]
        return np.asarray(np.mean(means, axis=0))

    @cached_property
    def _dictionary(self) -> Dictionary:
        return Dictionary(np.concatenate([person.atoms for person in self.people]), self._gamma)

    @cached_property
    def _classifier(self) -> Floats:
        """Each group's W, cut down to those on the list. Their z comes from one joint fit, so it compares."""
        groups = [list(group) for _, group in groupby(self.people, lambda person: id(person.W))]
        blocks = (
            group[0].W[np.ix_([p.row for p in group], [column for p in group for column in p.columns])]
            for group in groups
        )
        return block_diag(*blocks).astype(np.float32)

    @cached_property
    def _esrc(self) -> esrc.Classifier:
        greys = np.concatenate([person.member.stack("grey") for person in self.people])
        return esrc.Classifier([esrc.describe(each) for each in esrc.train(greys, self.labels)])

    @cached_property
    def _ridge(self) -> Floats:
        return classifier(flat(self._edges()), self.labels)

    @cached_property
    def _detail(self) -> Floats:
        """Many photos make a long row, which scores strangers highly too. So none exceeds the median's."""
        rows = classifier(_fine(self._edges()), self.labels)
        lengths = np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
        return np.asarray(rows * np.minimum(np.median(lengths) / lengths, 1))

    def _edges(self) -> Floats:
        return np.concatenate([person.member.stack("edges") for person in self.people])


def classifier(atoms: Floats, labels: Labels) -> Floats:
    """A row for each label, whose product with x is that label's share in a ridge fit of x."""
    return np.asarray(one_hot(labels) @ ridge_inverse(atoms @ atoms.T, _RIDGE) @ atoms)


def _fine(edges: Floats) -> Floats:
    return flat(unit(edges - blur(edges, 0.8)))

"""The few people against whom a probe is decomposed. Whatever is costly is made when first needed."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.linalg import block_diag

from app.lazy import cached_property
from app.recognition.decomposition import Decomposer
from app.recognition.source import Atoms, Person, Source, atoms_of
from solver import lh_esrc
from solver.arrays import Floats, Labels, flat, one_hot
from solver.filters import shrink


@dataclass(frozen=True, eq=False)
class Shortlist:
    people: list[Person]
    places: Labels  # theirs in the index
    source: Source
    gamma: float

    @cached_property
    def labels(self) -> Labels:
        return np.repeat(np.arange(len(self.people)), [len(person.photos) for person in self.people])

    @cached_property
    def atoms(self) -> list[Atoms]:
        return atoms_of(self.people, self.source)

    @cached_property
    def D(self) -> Floats:
        return np.concatenate([own.D for own in self.atoms])

    @cached_property
    def W(self) -> Floats:
        """Each shard's W, cut down to those on the list. Their z comes from one joint fit, so it compares."""
        shards = [list(people) for _, people in groupby(self.people, lambda person: id(person.W))]
        blocks = (
            people[0].W[np.ix_([p.row for p in people], [column for p in people for column in p.columns])]
            for people in shards
        )
        return block_diag(*blocks).astype(np.float32)

    @cached_property
    def means(self) -> Floats:
        """Each person's mean atom."""
        H = one_hot(self.labels)
        return np.reshape(H / H.sum(axis=1, keepdims=True) @ flat(self.D), (-1, *self.D.shape[1:]))

    @cached_property
    def decomposer(self) -> Decomposer:
        return Decomposer(self.D, self.W, self.gamma)

    def lh_esrc_scores(self, grey: Floats) -> Floats:
        return self._lh_esrc.scores(shrink(grey, 2))

    @cached_property
    def _lh_esrc(self) -> lh_esrc.Classifier:
        members = self.source.members(self.people)
        greys = shrink(np.concatenate([member.stack("grey") for member in members]), 2)
        return lh_esrc.Classifier([lh_esrc.describe(each) for each in lh_esrc.train(greys, self.labels)])

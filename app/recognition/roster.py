"""Everybody in one version of the gallery, and the way from all of them to a few."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

import numpy as np

from app.recognition.person import Person
from app.recognition.shortlist import Shortlist
from app.recognition.types import Arrays
from solver.arrays import Floats, Labels

WHOLE_PHOTOS = 1024  # a gallery up to this size is its own shortlist, and so is factorised only once
SHORTLIST_PHOTOS = 160
CANDIDATES = 10


@dataclass(frozen=True)
class Group:
    people: list[Person]
    index: Arrays  # the matcher's summary of them

    @cached_property
    def places(self) -> dict[int, int]:
        return {person.id.int: place for place, person in enumerate(self.people)}

    @cached_property
    def photos(self) -> int:
        return sum(len(person.columns) for person in self.people)


class Roster:
    """It copies little, because every change to the gallery makes a new one."""

    def __init__(self, groups: Sequence[Group], gamma: float) -> None:
        self.groups = groups
        self.people = [person for group in groups for person in group.people]
        self._gamma = gamma
        self._columns: Arrays = {}
        self._whole = Shortlist(self.people, gamma) if sum(g.photos for g in groups) <= WHOLE_PHOTOS else None

    def place(self, person: UUID | None) -> int | None:
        if person is None:
            return None
        start = 0
        for group in self.groups:
            if (place := group.places.get(person.int)) is not None:
                return start + place
            start += len(group.people)
        return None

    def cosines(self, name: str, code: Floats) -> Floats:
        """With each person's row of that array of the indexes."""
        return np.concatenate([group.index[name] @ code for group in self.groups])

    def column(self, name: str) -> Floats:
        """That array of the indexes, end to end."""
        if name not in self._columns:
            self._columns[name] = np.concatenate([group.index[name] for group in self.groups])
        return self._columns[name]

    def shortlist(self, scores: Floats, claimed: UUID | None) -> tuple[Shortlist, Labels]:
        """The likeliest by a score for everybody, with their places in the roster."""
        if self._whole:
            return self._whole, np.arange(len(self.people))
        likeliest = best_first(scores, SHORTLIST_PHOTOS)
        photos = np.cumsum([len(self.people[place].columns) for place in likeliest])
        places = likeliest[: max(CANDIDATES, np.count_nonzero(photos <= SHORTLIST_PHOTOS))]
        if (own := self.place(claimed)) is not None:
            places = np.append(places, own)
        places = np.unique(places)
        return Shortlist([self.people[place] for place in places], self._gamma), places


def best_first(scores: Floats, count: int) -> Labels:
    best = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    return best[np.argsort(-scores[best], kind="stable")]

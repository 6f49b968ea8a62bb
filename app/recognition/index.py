"""Everybody in one version of the gallery, and the way from all of them to a few."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from app.recognition.probe import Probe
from app.recognition.shard import Shard
from app.recognition.shortlist import Shortlist
from app.recognition.source import Atoms, Source, atoms_of
from app.recognition.types import Member
from solver.arrays import Floats, Labels

PHOTO_SHORTLIST = 5  # people. The network does most of the ranking
# Crops have only RDLRR, which needs more people to compare with. These count photos.
CROP_SHORTLIST = 160
WHOLE_GALLERY = 1024  # a gallery up to this size is its own shortlist, and so is factorised only once
_FEWEST = 10


class Index:
    """It copies little, because every change to the gallery makes a new one."""

    def __init__(self, shards: Sequence[Shard], source: Source, gamma: float) -> None:
        self.people = [person for shard in shards for person in shard.people]
        self._shards = shards
        self._source = source
        self.gamma = gamma
        is_small = sum(shard.photos for shard in shards) <= WHOLE_GALLERY
        self._whole = self._of(np.arange(len(self.people))) if is_small else None

    def place(self, person: UUID | None) -> int | None:
        if person is None:
            return None
        start = 0
        for shard in self._shards:
            if (place := shard.places.get(person.int)) is not None:
                return start + place
            start += len(shard.people)
        return None

    def member(self, place: int) -> Member:
        return self._source.members([self.people[place]])[0]

    def atoms(self, place: int) -> Atoms:
        return atoms_of([self.people[place]], self._source)[0]

    def cosines(self, probe: Probe) -> Floats:
        """With everybody, as they would look under the probe's cover."""
        query = probe.sketch if probe.embedding is None else probe.embedding
        return np.concatenate([shard.keys[probe.cover] @ query for shard in self._shards])

    def shortlist(self, probe: Probe, cosines: Floats, claimed: UUID | None) -> Shortlist:
        if probe.odds is not None:
            places = best_first(cosines, _FEWEST if probe.embedding is None else PHOTO_SHORTLIST)
        elif self._whole:
            return self._whole
        else:
            likeliest = best_first(cosines, CROP_SHORTLIST)
            photos = np.cumsum([len(self.people[place].photos) for place in likeliest])
            places = likeliest[: max(_FEWEST, np.count_nonzero(photos <= CROP_SHORTLIST))]
        own = self.place(claimed)
        return self._of(np.unique(places if own is None else np.append(places, own)))

    def _of(self, places: Labels) -> Shortlist:
        return Shortlist([self.people[place] for place in places], places, self._source, self.gamma)


def best_first(scores: Floats, count: int) -> Labels:
    best = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    return best[np.argsort(-scores[best], kind="stable")]

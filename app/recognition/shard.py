"""People who are trained together, and that training."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self
from uuid import UUID

import numpy as np

from app.lazy import cached_property
from app.recognition.cover import Cover
from app.recognition.decomposition import classifier
from app.recognition.source import Person, PlainAtoms
from app.recognition.types import Arrays, Member, Tuning, owners
from solver import rdlrr
from solver.arrays import Floats, unit

_AS_ENROLLED = 0.5  # the weight of a photo as it is, beside the same photo under a drawn cover


@dataclass(frozen=True)
class Training:
    learnt: Arrays  # of the whole shard, and small: W, the keys, and whom it saw
    atoms: dict[UUID, Arrays]  # by person, in the order of W: their part of D, and its faces
    iterations: int
    residuals: dict[str, float]


@dataclass(frozen=True)
class Shard:
    people: list[Person]
    keys: Floats  # (covers, people, numbers): the product with a probe's embedding or sketch ranks them

    @classmethod
    def of(cls, members: Sequence[Member], learnt: Arrays | None) -> Self:
        """The members, each with their part of the last training if it saw their photos."""
        trained = {tuple(person.photos): person for person in _trained(learnt)} if learnt else {}
        people = [trained.get(tuple(member.photos)) or _untrained(member) for member in members]
        return cls(people, _for_each_cover(_keys(members)))

    @classmethod
    def as_trained(cls, learnt: Arrays) -> Self:
        """One that has not changed since. It needs no templates."""
        return cls(_trained(learnt), _for_each_cover(learnt["keys"]))

    @cached_property
    def places(self) -> dict[int, int]:
        return {person.id.int: place for place, person in enumerate(self.people)}

    @cached_property
    def photos(self) -> int:
        return sum(len(person.photos) for person in self.people)


def train(members: Sequence[Member], tuning: Tuning) -> Training:
    plain, sizes = list(map(PlainAtoms, members)), [len(member.photos) for member in members]
    X = np.concatenate([own.D for own in plain])
    trained = rdlrr.train(X, owners(members), lam=tuning.lam, alpha=tuning.alpha)
    learnt: Arrays = {
        "W": trained.W,
        "keys": _keys(members),
        "subjects": np.array([member.id.hex for member in members], "S"),
        "photos": np.array([photo.hex for member in members for photo in member.photos], "S"),
        "sizes": np.array(sizes),
    }
    atoms: dict[UUID, Arrays] = {
        own.member.id: {"D": trained.D[span].astype(np.float16), "faces": own.faces.round().astype(np.uint8)}
        for own, span in zip(plain, _spans(sizes), strict=True)
    }
    return Training(learnt, atoms, trained.iterations, trained.residuals)


def keys_of(sums: Floats) -> Floats:
    """From the (covers, people, numbers) sums of their photos' embeddings."""
    return np.stack([unit(own + _AS_ENROLLED * sums[Cover.NONE]) for own in sums])


def _keys(members: Sequence[Member]) -> Floats:
    if members[0].has("embeddings"):
        return keys_of(np.stack([member.stack("embeddings").sum(axis=0) for member in members], axis=1))
    # A classifier, since plain cosines would shortlist by cover and light. It serves for every cover.
    return unit(classifier(np.concatenate([member.stack("sketch") for member in members]), owners(members)))


def _for_each_cover(keys: Floats) -> Floats:
    return np.broadcast_to(keys, (len(Cover), *keys.shape[-2:]))


def _trained(learnt: Arrays) -> list[Person]:
    subjects, photos = (
        [UUID(id.decode()) for id in learnt[name].tolist()] for name in ("subjects", "photos")
    )
    return [
        Person(subjects[row], photos[span.start : span.stop], learnt["W"], row, span, is_trained=True)
        for row, span in enumerate(_spans(learnt["sizes"].tolist()))
    ]


def _untrained(member: Member) -> Person:
    """Their W adds up the codes of their photos."""
    size = len(member.photos)
    return Person(
        member.id, [*member.photos], np.ones((1, size), np.float32), 0, range(size), is_trained=False
    )


def _spans(sizes: Sequence[int]) -> list[range]:
    return [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]

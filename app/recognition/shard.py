"""People who are trained together, and that training."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from uuid import UUID

import numpy as np

from app.recognition.cover import Cover
from app.recognition.decomposition import classifier
from app.recognition.pictures import uncover
from app.recognition.probe import Probe
from app.recognition.types import Arrays, Member, Tuning, owners
from solver import rdlrr
from solver.arrays import Floats, unit

_AS_ENROLLED = 0.5  # the weight of a photo as it is, beside the same photo under a drawn cover


@dataclass(frozen=True)
class Training:
    arrays: Arrays
    iterations: int
    residuals: dict[str, float]


@dataclass(frozen=True, eq=False)
class Person:
    """Until training has seen all of their photos, D is those photos and W adds up their codes."""

    member: Member
    W: Floats  # of the whole shard
    row: int
    columns: range
    learnt: Arrays = field(default_factory=dict)

    @property
    def id(self) -> UUID:
        return self.member.id

    @property
    def atoms(self) -> Floats:
        return self.learnt["D"].astype(np.float32) if self.learnt else _shown(self.member)

    @property
    def faces(self) -> Floats:
        """What each atom looks like, in grey levels and with no cover."""
        return self.learnt["faces"].astype(np.float32) if self.learnt else uncover(self.member)


@dataclass(frozen=True)
class Shard:
    people: list[Person]
    keys: Floats  # (covers, people, numbers): the product with a probe's embedding or sketch ranks them

    @classmethod
    def of(cls, members: Sequence[Member], learnt: Arrays | None) -> Self:
        keys = _mean_embeddings(members) if members[0].has("embeddings") else _sketch_classifier(members)
        return cls(_people(members, learnt) if learnt else list(map(_untrained, members)), keys)

    @cached_property
    def places(self) -> dict[int, int]:
        return {person.id.int: place for place, person in enumerate(self.people)}

    @cached_property
    def photos(self) -> int:
        return sum(len(person.columns) for person in self.people)


def train(members: Sequence[Member], tuning: Tuning) -> Training:
    X = np.concatenate([_shown(member) for member in members])
    trained = rdlrr.train(X, owners(members), lam=tuning.lam, alpha=tuning.alpha)
    arrays: Arrays = {
        "D": trained.D.astype(np.float16),
        "W": trained.W,
        "faces": np.concatenate([uncover(member) for member in members]).round().astype(np.uint8),
        "subjects": np.array([member.id.hex for member in members], "S"),
        "photos": np.array([photo.hex for member in members for photo in member.photos], "S"),
    }
    return Training(arrays, trained.iterations, trained.residuals)


def keys_of(sums: Floats) -> Floats:
    """From the (covers, people, numbers) sums of their photos' embeddings."""
    return np.stack([unit(own + _AS_ENROLLED * sums[Cover.NONE]) for own in sums])


def _shown(member: Member) -> Floats:
    return np.stack([Probe.from_template(template).shown for template in member.photos.values()])


def _mean_embeddings(members: Sequence[Member]) -> Floats:
    return keys_of(np.stack([member.stack("embeddings").sum(axis=0) for member in members], axis=1))


def _sketch_classifier(members: Sequence[Member]) -> Floats:
    """Plain cosines would shortlist by cover and light."""
    rows = unit(classifier(np.concatenate([member.stack("sketch") for member in members]), owners(members)))
    return np.broadcast_to(rows, (len(Cover), *rows.shape))


def _people(members: Sequence[Member], learnt: Arrays) -> list[Person]:
    """The members, each with their share of the last training if it saw their photos."""
    rows = {subject.decode(): row for row, subject in enumerate(learnt["subjects"].tolist())}
    columns = {photo.decode(): column for column, photo in enumerate(learnt["photos"].tolist())}

    def person(member: Member) -> Person:
        if any(photo.hex not in columns for photo in member.photos):
            return _untrained(member)
        first = columns[next(iter(member.photos)).hex]
        last = first + len(member.photos)
        own = {name: learnt[name][first:last] for name in ("D", "faces")}
        return Person(member, learnt["W"], rows[member.id.hex], range(first, last), own)

    return [person(member) for member in members]


def _untrained(member: Member) -> Person:
    return Person(member, np.ones((1, len(member.photos)), np.float32), 0, range(len(member.photos)))

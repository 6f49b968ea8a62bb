"""What a model holds of a person, and where it gets the rest: the few who are shortlisted need much more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

import numpy as np

from app.recognition.pictures import uncover
from app.recognition.probe import Probe
from app.recognition.types import Arrays, Member
from solver.arrays import Floats


@dataclass(frozen=True, eq=False, slots=True)
class Person:
    id: UUID
    photos: Sequence[UUID]
    W: Floats  # of the whole shard
    row: int
    columns: range
    is_trained: bool


class Source(Protocol):
    """It answers for the model's own version of the gallery, or raises."""

    def members(self, people: Sequence[Person]) -> list[Member]: ...

    def atoms(self, people: Sequence[Person]) -> list[Arrays]:
        """Of people who are trained, as `Training.atoms` had them."""


@dataclass(frozen=True)
class TrainedAtoms:
    arrays: Arrays

    @property
    def D(self) -> Floats:
        return self.arrays["D"].astype(np.float32)

    @property
    def faces(self) -> Floats:
        """What each atom looks like, in grey levels and with no cover."""
        return self.arrays["faces"].astype(np.float32)


@dataclass(frozen=True)
class PlainAtoms:
    """A person's photos, which stand in until training has seen them all."""

    member: Member

    @property
    def D(self) -> Floats:
        return np.stack([Probe.from_template(template).shown for template in self.member.photos.values()])

    @property
    def faces(self) -> Floats:
        return uncover(self.member)


Atoms = TrainedAtoms | PlainAtoms


def atoms_of(people: Sequence[Person], source: Source) -> list[Atoms]:
    trained = map(TrainedAtoms, source.atoms([person for person in people if person.is_trained]))
    plain = map(PlainAtoms, source.members([person for person in people if not person.is_trained]))
    return [next(trained) if person.is_trained else next(plain) for person in people]

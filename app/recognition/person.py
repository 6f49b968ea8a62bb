"""An enrolled person as RDLRR knows them, and the training that makes them so."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from app.recognition.types import Arrays, Member, Training, Tuning, owners
from solver import rdlrr
from solver.arrays import Floats
from solver.cleaning import clean
from solver.lighting import normalise

_CLEANED_TOGETHER = 16  # cleaning is quadratic in this


@dataclass(frozen=True, eq=False)
class Person:
    """Until training has seen all of their photos, D is those photos and W adds up their codes."""

    member: Member
    W: Floats  # shared by those who were trained together
    row: int
    columns: range
    learnt: Arrays = field(default_factory=dict)

    @property
    def id(self) -> UUID:
        return self.member.id

    @property
    def atoms(self) -> Floats:
        return self.learnt["D"].astype(np.float32) if self.learnt else normalise(self.member.stack("grey"))

    @property
    def uncovered(self) -> Floats:
        """Their photos in grey levels, with any covers patched once they are trained."""
        return self.learnt["uncovered"].astype(np.float32) if self.learnt else self.member.stack("grey")


def train(members: Sequence[Member], tuning: Tuning) -> Training:
    greys = [member.stack("grey") for member in members]
    labels = owners(members)
    trained = rdlrr.train(normalise(np.concatenate(greys)), labels, lam=tuning.lam, alpha=tuning.alpha)
    arrays: Arrays = {
        "D": trained.D.astype(np.float16),
        "W": trained.W,
        "uncovered": np.concatenate([_uncover(own) for own in greys]),
        "subjects": np.array([member.id.hex for member in members], "S"),
        "photos": np.array([photo.hex for member in members for photo in member.photos], "S"),
    }
    return Training(arrays, trained.iterations, trained.residuals)


def people(members: Sequence[Member], learnt: Arrays | None) -> list[Person]:
    """The members, each with their share of the last training if it saw their photos."""
    if learnt is None:
        return [_untrained(member) for member in members]
    rows = {subject.decode(): row for row, subject in enumerate(learnt["subjects"].tolist())}
    columns = {photo.decode(): column for column, photo in enumerate(learnt["photos"].tolist())}

    def person(member: Member) -> Person:
        if any(photo.hex not in columns for photo in member.photos):
            return _untrained(member)
        first = columns[next(iter(member.photos)).hex]
        last = first + len(member.photos)
        own = {name: learnt[name][first:last] for name in ("D", "uncovered")}
        return Person(member, learnt["W"], rows[member.id.hex], range(first, last), own)

    return [person(member) for member in members]


def _untrained(member: Member) -> Person:
    return Person(member, np.ones((1, len(member.photos)), np.float32), 0, range(len(member.photos)))


def _uncover(photos: Floats) -> NDArray[np.uint8]:
    batches = np.array_split(photos, -(-len(photos) // _CLEANED_TOGETHER))
    return np.concatenate([clean(batch).face for batch in batches]).round().clip(0, 255).astype(np.uint8)

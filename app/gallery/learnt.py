"""A training as it is stored: a small row for the shard, and a sealed one for each person's atoms."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

import numpy as np
from sqlalchemy import Connection

from app.recognition import Arrays, Training
from app.store import atoms
from app.store.arrays import pack


@dataclass(frozen=True)
class Packed:
    learnt: bytes
    atoms: dict[UUID, bytes]

    @classmethod
    def of(cls, training: Training) -> Self:
        key = atoms.new_key()
        sealed = {person: atoms.seal(key, person, own) for person, own in training.atoms.items()}
        return cls(pack(training.learnt | {"seal": np.frombuffer(key, np.uint8)}), sealed)


def seal_of(learnt: Arrays) -> bytes:
    return learnt["seal"].tobytes()


def all_atoms(connection: Connection, learnt: Arrays) -> list[Arrays] | None:
    """Of everybody whom the training saw, in its order. None if anybody's are damaged."""
    people = [UUID(person.decode()) for person in learnt["subjects"].tolist()]
    read = {row.subject_id: atoms.unseal(seal_of(learnt), row) for row in atoms.of(connection, people)}
    sound = [own for person in people if (own := read.get(person))]
    return sound if len(sound) == len(people) else None

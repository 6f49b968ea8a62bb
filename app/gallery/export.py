"""The arrays of the model, as a file for NumPy."""

import zipfile
from typing import IO
from uuid import UUID

import numpy as np
from sqlalchemy import Connection

from app.gallery.learnt import all_atoms
from app.recognition import Arrays
from app.store import audit, revisions, shards
from app.store.arrays import unpack
from app.store.audit import Actor
from app.store.database import Database


def export_arrays(database: Database, actor: Actor, file: IO[bytes]) -> None:
    """An .npz of what each shard has learnt, as `group0/D`, `group0/W` and so on."""
    with database.write() as connection:
        audit.record(connection, actor, "export_model")
    with database.read() as connection, zipfile.ZipFile(file, "w") as archive:
        number = 0
        for shard_id in shards.occupied(connection):
            stored = shards.learnt_by(connection, shard_id)
            if stored is None:
                continue
            if (arrays := _whole(connection, stored)) is None:
                _train_again(database, shard_id)
                continue
            for name, array in arrays.items():
                with archive.open(f"group{number}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
            number += 1


def _whole(connection: Connection, stored: bytes) -> Arrays | None:
    """None if any of it is damaged."""
    if not ((learnt := unpack(stored)) and (atoms := all_atoms(connection, learnt))):
        return None
    joined = {name: np.concatenate([own[name] for own in atoms]) for name in ("D", "faces")}
    return joined | {name: learnt[name] for name in ("W", "subjects", "photos")}


def _train_again(database: Database, shard_id: UUID) -> None:
    with database.write() as connection:
        shards.reset(connection, shard_id, revisions.revise(connection))

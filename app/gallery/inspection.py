"""The model laid open: how its training stands, and its arrays."""

import zipfile
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Literal
from uuid import UUID

import numpy as np
from sqlalchemy import Connection

from app.gallery.learnt import all_atoms
from app.recognition import Arrays
from app.store import audit, revisions, shards
from app.store.arrays import unpack
from app.store.audit import Actor
from app.store.database import Database

State = Literal["empty", "training", "ready", "failed"]


@dataclass(frozen=True)
class Progress:
    version: int
    state: State
    revised_at: datetime
    subjects: int
    images: int
    groups: int  # the API's word for shards
    groups_trained: int
    groups_failed: int
    iterations: int | None  # the most that a shard took
    residuals: dict[str, float]  # the largest of each kind
    error: str | None


def progress(database: Database) -> Progress:
    with database.read() as connection:
        head, everything = revisions.head(connection), shards.everything(connection)
    occupied = [shard for shard in everything if shard.photos]
    errors = [shard.error for shard in occupied if shard.error]
    residuals: dict[str, float] = {}
    for shard in occupied:
        for name, value in (shard.residuals or {}).items():
            residuals[name] = max(value, residuals.get(name, value))

    state: State = "failed" if errors else "ready" if occupied else "empty"
    if head.unscrubbed or any(shard.changed > shard.trained for shard in everything):
        state = "training"
    return Progress(
        version=head.revision,
        state=state,
        revised_at=head.revised_at,
        subjects=head.subjects,
        images=head.images,
        groups=len(occupied),
        groups_trained=sum(shard.changed <= shard.trained and not shard.error for shard in occupied),
        groups_failed=len(errors),
        iterations=max(
            (shard.iterations for shard in occupied if shard.iterations is not None), default=None
        ),
        residuals=residuals,
        error=errors[0] if errors else None,
    )


def export(database: Database, actor: Actor, file: IO[bytes]) -> None:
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

"""The model laid open: how its training stands, and its arrays."""

import zipfile
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Literal

import numpy as np

from app.store import audit, groups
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
    groups: int
    groups_trained: int
    groups_failed: int
    iterations: int | None  # the most that a group took
    residuals: dict[str, float]  # the largest of each kind
    error: str | None


def progress(database: Database) -> Progress:
    with database.read() as connection:
        head, everything = groups.head(connection), groups.everything(connection)
    occupied = [group for group in everything if group.photos]
    errors = [group.error for group in occupied if group.error]
    residuals: dict[str, float] = {}
    for group in occupied:
        for name, value in (group.residuals or {}).items():
            residuals[name] = max(value, residuals.get(name, value))

    state: State = "failed" if errors else "ready" if occupied else "empty"
    if head.unscrubbed or any(group.changed > group.trained for group in everything):
        state = "training"
    return Progress(
        version=head.revision,
        state=state,
        revised_at=head.revised_at,
        subjects=head.subjects,
        images=head.images,
        groups=len(occupied),
        groups_trained=sum(group.changed <= group.trained and not group.error for group in occupied),
        groups_failed=len(errors),
        iterations=max(
            (group.iterations for group in occupied if group.iterations is not None), default=None
        ),
        residuals=residuals,
        error=errors[0] if errors else None,
    )


def export(database: Database, actor: Actor, file: IO[bytes]) -> None:
    """An .npz of what each group has learnt, as `group0/D`, `group0/W` and so on."""
    with database.write() as connection:
        audit.record(connection, actor, "export_model")
    with database.read() as connection, zipfile.ZipFile(file, "w") as archive:
        stored = (groups.learnt_by(connection, group_id) for group_id in groups.revisions(connection))
        for number, learnt in enumerate(filter(None, stored)):
            for name, array in unpack(learnt).items():
                with archive.open(f"group{number}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

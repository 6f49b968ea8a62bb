"""How the training of the model stands."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from app.store import revisions, shards
from app.store.database import Database

State = Literal["empty", "training", "ready", "failed"]


@dataclass(frozen=True)
class TrainingStatus:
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


def training_status(database: Database) -> TrainingStatus:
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
    return TrainingStatus(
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

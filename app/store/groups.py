"""The gallery's one row, and the groups in which its model is trained, stored and loaded."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, delete, insert, or_, select, true, update

from app.store.tables import Record, gallery, groups, learnt, now

HEAD = select(gallery)
_PENDING = groups.c.changed > groups.c.trained


def create_head(connection: Connection, input: str, fingerprint: str | None) -> None:
    connection.execute(insert(gallery).values(id=1, input=input, fingerprint=fingerprint))


def head(connection: Connection) -> Record:
    return connection.execute(HEAD).one()


def lock_head(connection: Connection) -> Record:
    """The first step of every change to people or the model; it puts those changes in one order."""
    return connection.execute(HEAD.with_for_update()).one()


def revise(connection: Connection, subjects: int = 0, images: int = 0, **values: Any) -> int:
    """Make the next version of the model, with so many people and photos more."""
    revised = update(gallery).values(
        revision=gallery.c.revision + 1,
        revised_at=now(),
        subjects=gallery.c.subjects + subjects,
        images=gallery.c.images + images,
        **values,
    )
    return int(connection.execute(revised.returning(gallery.c.revision)).scalar_one())


def mark_unscrubbed(connection: Connection) -> None:
    connection.execute(update(gallery).values(unscrubbed=gallery.c.revision))


def mark_scrubbed(connection: Connection, erasure: int) -> None:
    connection.execute(update(gallery).where(gallery.c.unscrubbed == erasure).values(unscrubbed=None))


def everything(connection: Connection) -> list[Record]:
    return list(connection.execute(select(groups).order_by(groups.c.id)))


def revisions(connection: Connection) -> dict[UUID, int]:
    occupied = select(groups.c.id, groups.c.revision).where(groups.c.photos > 0).order_by(groups.c.id)
    return {group.id: group.revision for group in connection.execute(occupied)}


def with_room(connection: Connection, capacity: int) -> UUID:
    """The fullest group below `capacity` photos, or a new one."""
    fullest = select(groups.c.id).where(groups.c.photos < capacity).order_by(groups.c.photos.desc())
    group_id: UUID | None = connection.scalar(fullest.limit(1))
    if group_id is None:
        group_id = uuid4()
        connection.execute(insert(groups).values(id=group_id))
    return group_id


def change(connection: Connection, group_id: UUID, revision: int, photos: int = 0) -> None:
    """Note that the group gained or lost photos: replicas reload it, and it is to be trained."""
    _update(
        connection,
        group_id,
        photos=groups.c.photos + photos,
        revision=revision,
        changed=revision,
        changed_at=now(),
    )


def void(connection: Connection, group_id: UUID, revision: int) -> None:
    """Drop what the group has learnt, and whatever a training now under way will learn."""
    connection.execute(delete(learnt).where(learnt.c.group_id == group_id))
    _update(connection, group_id, voided=revision, iterations=None, residuals=None, error=None)


def request_training(connection: Connection, revision: int, *, only_failed: bool = False) -> None:
    which = groups.c.error.is_not(None) if only_failed else true()
    connection.execute(update(groups).where(which).values(changed=revision, awaited=revision))


def hurry(connection: Connection, group_id: UUID | None) -> dict[UUID, int]:
    """Have the group, or all groups, trained without a pause. Gives the revisions to wait for."""
    which = groups.c.id == group_id if group_id else true()
    hurried = update(groups).where(_PENDING, which).values(awaited=groups.c.changed)
    return {
        row.id: row.changed for row in connection.execute(hurried.returning(groups.c.id, groups.c.changed))
    }


def have_trained(connection: Connection, awaited: Mapping[UUID, int]) -> bool:
    pending = connection.execute(select(groups.c.id, groups.c.trained).where(_PENDING))
    return all(group.trained >= awaited.get(group.id, 0) for group in pending)


def next_due(connection: Connection, quiet_since: datetime) -> UUID | None:
    """A group to train: one that somebody waits for, or else one that has stopped changing."""
    awaited = groups.c.awaited > groups.c.trained
    due = select(groups.c.id).where(_PENDING, or_(awaited, groups.c.changed_at <= quiet_since))
    group_id: UUID | None = connection.scalar(due.order_by(awaited.desc(), groups.c.changed).limit(1))
    return group_id


def conclude(connection: Connection, group_id: UUID, trained: int, **outcome: Any) -> bool:
    """Record a training of the group as it was at revision `trained`, unless that is void or outdone."""
    current = (groups.c.id == group_id, groups.c.voided <= trained, groups.c.trained < trained)
    return bool(
        connection.execute(update(groups).where(*current).values(trained=trained, **outcome)).rowcount
    )


def publish(connection: Connection, group_id: UUID, arrays: bytes) -> None:
    connection.execute(delete(learnt).where(learnt.c.group_id == group_id))
    connection.execute(insert(learnt).values(group_id=group_id, arrays=arrays))
    _update(connection, group_id, revision=revise(connection))


def learnt_by(connection: Connection, group_id: UUID) -> bytes | None:
    arrays: bytes | None = connection.scalar(select(learnt.c.arrays).where(learnt.c.group_id == group_id))
    return arrays


def _update(connection: Connection, group_id: UUID, **values: Any) -> None:
    connection.execute(update(groups).where(groups.c.id == group_id).values(values))

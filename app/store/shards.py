"""Shards: the people who are trained, stored and loaded together."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, bindparam, delete, insert, or_, select, true, update

from app.store import atoms, clock
from app.store.revisions import revise
from app.store.tables import Record, learnt, now, shards, subjects

_PENDING = shards.c.changed > shards.c.trained
_FULLEST = (
    select(shards.c.id)
    .where(shards.c.photos < bindparam("capacity"))
    .order_by(shards.c.photos.desc())
    .limit(1)
)


def get(connection: Connection, shard_id: UUID) -> Record:
    return connection.execute(select(shards).where(shards.c.id == shard_id)).one()


def everything(connection: Connection) -> list[Record]:
    return list(connection.execute(select(shards).order_by(shards.c.id)))


def occupied(connection: Connection) -> dict[UUID, int]:
    """The revision of each shard that has photos."""
    query = select(shards.c.id, shards.c.revision).where(shards.c.photos > 0).order_by(shards.c.id)
    return {shard.id: shard.revision for shard in connection.execute(query)}


def with_room(connection: Connection, capacity: int) -> UUID:
    """The fullest shard below `capacity` photos, or a new one."""
    shard_id: UUID | None = connection.scalar(_FULLEST, {"capacity": capacity})
    return shard_id or _create(connection)


def people(connection: Connection, shard_id: UUID) -> dict[UUID, int]:
    """How many photos each of its people has."""
    query = select(subjects.c.id, subjects.c.images).where(subjects.c.shard_id == shard_id)
    return {person.id: person.images for person in connection.execute(query.order_by(subjects.c.created_at))}


def split_off(connection: Connection, shard_id: UUID, photos_of: Mapping[UUID, int], revision: int) -> None:
    """Move these people to a new shard. What the old one has learnt holds their faces, so it goes."""
    new_id, moved = _create(connection), sum(photos_of.values())
    connection.execute(update(subjects).where(subjects.c.id.in_(photos_of)).values(shard_id=new_id))
    change(connection, new_id, revision, moved)
    reset(connection, shard_id, revision, -moved)


def change(connection: Connection, shard_id: UUID, revision: int, photos: int = 0) -> None:
    """Note that the shard gained or lost photos: replicas reload it, and it is to be trained."""
    _update(
        connection,
        shard_id,
        photos=shards.c.photos + photos,
        revision=revision,
        changed=revision,
        changed_at=now(),
    )


def reset(connection: Connection, shard_id: UUID, revision: int, photos: int = 0) -> None:
    """A change that also drops what the shard has learnt, and whatever a training under way will learn."""
    change(connection, shard_id, revision, photos)
    _drop_training(connection, shard_id)
    _update(connection, shard_id, voided=revision, iterations=None, residuals=None, error=None)


def request_training(connection: Connection, revision: int, *, only_failed: bool = False) -> None:
    which = shards.c.error.is_not(None) if only_failed else true()
    connection.execute(update(shards).where(which).values(changed=revision, awaited=revision))


def hurry(connection: Connection, shard_id: UUID | None) -> dict[UUID, int]:
    """Have the shard, or all shards, trained without a pause. Gives the revisions to wait for."""
    which = shards.c.id == shard_id if shard_id else true()
    hurried = update(shards).where(_PENDING, which).values(awaited=shards.c.changed)
    return {
        row.id: row.changed for row in connection.execute(hurried.returning(shards.c.id, shards.c.changed))
    }


def have_trained(connection: Connection, awaited: Mapping[UUID, int]) -> bool:
    pending = connection.execute(select(shards.c.id, shards.c.trained).where(_PENDING))
    return all(shard.trained >= awaited.get(shard.id, 0) for shard in pending)


def next_due(connection: Connection, quiet: timedelta) -> UUID | None:
    """A shard to train: one that somebody waits for, or else one that has stopped changing."""
    awaited = shards.c.awaited > shards.c.trained
    due = select(shards.c.id).where(_PENDING, or_(awaited, ~clock.recent(shards.c.changed_at, quiet)))
    shard_id: UUID | None = connection.scalar(due.order_by(awaited.desc(), shards.c.changed).limit(1))
    return shard_id


def conclude(connection: Connection, shard_id: UUID, trained: int, **outcome: Any) -> bool:
    """Record a training of the shard as it was at revision `trained`, unless that is void or outdone."""
    current = (shards.c.id == shard_id, shards.c.voided <= trained, shards.c.trained < trained)
    return bool(
        connection.execute(update(shards).where(*current).values(trained=trained, **outcome)).rowcount
    )


def publish(connection: Connection, shard_id: UUID, arrays: bytes, sealed: Mapping[UUID, bytes]) -> None:
    _drop_training(connection, shard_id)
    atoms.add(connection, shard_id, sealed)
    connection.execute(insert(learnt).values(shard_id=shard_id, arrays=arrays))
    _update(connection, shard_id, revision=revise(connection))


def learnt_by(connection: Connection, shard_id: UUID) -> bytes | None:
    arrays: bytes | None = connection.scalar(select(learnt.c.arrays).where(learnt.c.shard_id == shard_id))
    return arrays


def _drop_training(connection: Connection, shard_id: UUID) -> None:
    connection.execute(delete(learnt).where(learnt.c.shard_id == shard_id))
    atoms.drop(connection, shard_id)


def _create(connection: Connection) -> UUID:
    connection.execute(insert(shards).values(id=(shard_id := uuid4())))
    return shard_id


def _update(connection: Connection, shard_id: UUID, **values: Any) -> None:
    connection.execute(update(shards).where(shards.c.id == shard_id).values(values))

"""Admins' requests for a face from a door's camera. The kiosk's frames may reach any replica."""

from datetime import timedelta
from uuid import UUID, uuid4

from sqlalchemy import Connection, bindparam, delete, insert, not_, select, update

from app.store import clock
from app.store.tables import captures

_WAITING = select(captures.c.id).where(captures.c.door_id == bindparam("door"), captures.c.face.is_(None))


def create(connection: Connection, door_id: UUID) -> UUID:
    connection.execute(insert(captures), {"id": (capture_id := uuid4()), "door_id": door_id})
    return capture_id


def waiting(connection: Connection, door_id: UUID) -> list[UUID]:
    return list(connection.scalars(_WAITING, {"door": door_id}))


def answer(connection: Connection, ids: list[UUID], face: bytes) -> None:
    connection.execute(update(captures).where(captures.c.id.in_(ids)).values(face=face))


def face(connection: Connection, capture_id: UUID) -> bytes | None:
    taken: bytes | None = connection.scalar(select(captures.c.face).filter_by(id=capture_id))
    return taken


def older_than(connection: Connection, span: timedelta) -> list[UUID]:
    return list(
        connection.scalars(select(captures.c.id).where(not_(clock.recent(captures.c.asked_at, span))))
    )


def remove(connection: Connection, ids: list[UUID]) -> None:
    connection.execute(delete(captures).where(captures.c.id.in_(ids)))

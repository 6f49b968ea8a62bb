"""Doors. A transaction that needs a door's row locks it before any other."""

from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Select, bindparam, delete, insert, select, tuple_, update

from app.problems import Problem
from app.store.tables import Record, doors
from kiosk.names import unused

_BY_ID = select(doors).where(doors.c.id == bindparam("id"))


def create(connection: Connection, **values: Any) -> Record:
    return connection.execute(insert(doors).returning(doors), {"id": uuid4(), **values}).one()


def get(connection: Connection, door_id: UUID, *, lock: bool = False) -> Record:
    query = _BY_ID.with_for_update() if lock else _BY_ID
    if door := connection.execute(query, {"id": door_id}).first():
        return door
    raise Problem(404, "door_not_found", "There is no such door. It may have been removed.")


def page(
    connection: Connection, limit: int | None = None, after: tuple[datetime, UUID] | None = None
) -> list[Record]:
    query = select(doors).order_by(doors.c.created_at, doors.c.id).limit(limit)
    if after:
        query = query.where(tuple_(doors.c.created_at, doors.c.id) > after)
    return list(connection.execute(query))


def states(connection: Connection) -> list[Record]:
    """Of every door, what monitoring needs."""
    return list(connection.execute(select(*doors.c["id", "name", "last_heartbeat", "online"])))


def unused_name(connection: Connection, name: str) -> str:
    return unused(name, connection.scalars(select(doors.c.name)))


def change(connection: Connection, door_id: UUID, **values: Any) -> None:
    connection.execute(update(doors).where(doors.c.id == door_id).values(values))


def awaiting_pairing(digest: str) -> Select[*tuple[Any, ...]]:
    return select(doors).where(doors.c.pairing_digest == digest)


def offering_pairing(connection: Connection) -> list[Record]:
    return list(connection.execute(select(doors).where(doors.c.pairing_digest.is_not(None))))


def withdraw_pairing(connection: Connection, digest: str) -> None:
    offering = update(doors).where(doors.c.pairing_digest == digest)
    connection.execute(offering.values(pairing_digest=None, pairing_expires_at=None))


def remove(connection: Connection, door_id: UUID) -> None:
    connection.execute(delete(doors).where(doors.c.id == door_id))

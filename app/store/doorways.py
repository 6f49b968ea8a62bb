"""What each kiosk has in view. A kiosk with nobody at its door has no row."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, CursorResult, bindparam, delete, insert, not_, select, update
from sqlalchemy.exc import IntegrityError

from app.problems import Problem
from app.store import clock
from app.store.tables import Record, doorways, now

_OWN = select(doorways).where(doorways.c.key_id == bindparam("key"))
_AS_READ = (doorways.c.key_id == bindparam("key"), doorways.c.step == bindparam("step_read"))
_ADVANCE = update(doorways).where(*_AS_READ)
_REMOVE = delete(doorways).where(*_AS_READ)


def get(connection: Connection, key_id: UUID, *, lock: bool = False) -> Record | None:
    return connection.execute(_OWN.with_for_update() if lock else _OWN, {"key": key_id}).first()


def create(connection: Connection, key_id: UUID, door_id: UUID, state: dict[str, Any]) -> None:
    try:
        connection.execute(insert(doorways), {"key_id": key_id, "door_id": door_id, "state": state})
    except IntegrityError:
        raise _out_of_turn() from None


def advance(connection: Connection, row: Record, state: dict[str, Any]) -> None:
    """Take it one step on from where it was read, which only one request can do."""
    values = {"state": state, "step": row.step + 1, "seen_at": now()}
    _require_one(connection.execute(_ADVANCE, {"key": row.key_id, "step_read": row.step, **values}))


def remove(connection: Connection, row: Record) -> None:
    _require_one(connection.execute(_REMOVE, {"key": row.key_id, "step_read": row.step}))


def silent(connection: Connection, span: timedelta) -> list[Record]:
    query = select(doorways.c.key_id, doorways.c.door_id).where(not_(clock.recent(doorways.c.seen_at, span)))
    return list(connection.execute(query))


def _require_one(result: CursorResult[Any]) -> None:
    if not result.rowcount:
        raise _out_of_turn()


def _out_of_turn() -> Problem:
    detail = "Another frame came meanwhile. Send them one at a time, and give each kiosk its own key."
    return Problem(409, "out_of_turn", detail)

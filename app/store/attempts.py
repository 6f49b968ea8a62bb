"""Door attempts. They live in the database so that any replica can take the next frame."""

from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, bindparam, delete, insert, not_, select, update

from app.problems import Problem
from app.store.clock import SKEW
from app.store.tables import Record, attempts, now

_OWN = select(attempts).where(attempts.c.id == bindparam("id"), attempts.c.key_id == bindparam("key_id"))
_ADVANCE = update(attempts).where(
    attempts.c.id == bindparam("attempt_id"),
    attempts.c.frames == bindparam("frames_seen"),
    attempts.c.outcome == "pending",
)


def create(connection: Connection, **values: Any) -> Record:
    return connection.execute(insert(attempts).returning(attempts), {"id": uuid4(), **values}).one()


def get(connection: Connection, attempt_id: UUID, key_id: UUID, *, lock: bool = False) -> Record:
    query = _OWN.with_for_update() if lock else _OWN
    if attempt := connection.execute(query, {"id": attempt_id, "key_id": key_id}).first():
        return attempt
    raise Problem(404, "attempt_not_found", "This key has no such attempt. Start a new one.")


def advance(connection: Connection, attempt: Record, **values: Any) -> None:
    """Take the attempt one step on from where it was read, which only one request can do."""
    step = {"attempt_id": attempt.id, "frames_seen": attempt.frames, "frames": attempt.frames + 1}
    if not connection.execute(_ADVANCE, step | values).rowcount:
        raise Problem(409, "out_of_turn", "The attempt moved on meanwhile. Send its frames one at a time.")


def expired(connection: Connection, lifetime: timedelta) -> list[Record]:
    """With those that would last too long, because the clock has gone back."""
    is_running = attempts.c.expires_at.between(now(), now() + lifetime + SKEW)
    return list(connection.execute(select(attempts).where(not_(is_running))))


def remove(connection: Connection, ids: list[UUID]) -> None:
    connection.execute(delete(attempts).where(attempts.c.id.in_(ids)))

"""The audit log. An event is written in the transaction of what it records."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, bindparam, delete, insert, select, tuple_

from app.problems import Problem
from app.store import clock
from app.store.tables import Record, audit, doors, keys, subjects

_INSERT = insert(audit).inline()
_ACTIVE_KEY = select(keys.c.id).where(keys.c.id == bindparam("actor"), keys.c.revoked_at.is_(None))
_INSERT_BY_ACTIVE_KEY = insert(audit).values(key_id=_ACTIVE_KEY.scalar_subquery()).returning(audit.c.key_id)
_NAMED = (
    select(
        audit,
        keys.c.name.label("key_name"),
        subjects.c.subject,
        subjects.c.display_name,
        doors.c.name.label("door_name"),
    )
    .outerjoin(keys, keys.c.id == audit.c.key_id)
    .outerjoin(subjects, subjects.c.id == audit.c.subject_id)
    .outerjoin(doors, doors.c.id == audit.c.door_id)
    .order_by(audit.c.at.desc(), audit.c.id.desc())
)


@dataclass(frozen=True)
class Actor:
    """On whose word something is done. With no key, it is the server or a command run beside it."""

    key_id: UUID | None = None
    request_id: str | None = None


def record(connection: Connection, actor: Actor, action: str, **event: Any) -> None:
    """Write the event, or fail its transaction if the key was revoked since the request began."""
    values = {"action": action, "actor": actor.key_id, "request_id": actor.request_id, **event}
    if connection.scalar(_INSERT_BY_ACTIVE_KEY, values) != actor.key_id:
        raise Problem(401, "invalid_key", "This key has been revoked. Ask an admin for a new one.")


def note(connection: Connection, actor: Actor, action: str, **event: Any) -> None:
    """Write an event that stands whatever has become of the key."""
    connection.execute(
        _INSERT, {"action": action, "key_id": actor.key_id, "request_id": actor.request_id, **event}
    )


def page(
    connection: Connection,
    limit: int,
    after: tuple[datetime, int] | None,
    since: datetime | None,
    until: datetime | None,
    **equal: str | UUID | None,
) -> list[Record]:
    query = _NAMED.where(*(audit.c[name] == value for name, value in equal.items() if value is not None))
    if after:
        query = query.where(tuple_(audit.c.at, audit.c.id) < after)
    if since:
        query = query.where(audit.c.at >= since)
    if until:
        query = query.where(audit.c.at < until)
    return list(connection.execute(query.limit(limit)))


def forget_some(connection: Connection, age: timedelta) -> int:
    """Delete old events, few enough that other writers hardly wait."""
    old = select(audit.c.id).where(clock.older_than(connection, audit.c.at, age)).limit(500)
    return connection.execute(delete(audit).where(audit.c.id.in_(old))).rowcount

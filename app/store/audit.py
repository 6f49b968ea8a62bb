"""The audit log. An event is written in the transaction of what it records."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, bindparam, delete, func, insert, select, tuple_, update

from app.problems import Problem
from app.store import clock
from app.store.tables import Record, audit, doors, keys, subjects

_INSERT = insert(audit).inline()
_ACTIVE_KEY = select(keys.c.id).where(keys.c.id == bindparam("actor"), keys.c.revoked_at.is_(None))
_INSERT_BY_ACTIVE_KEY = insert(audit).values(key_id=_ACTIVE_KEY.scalar_subquery()).returning(audit.c.key_id)
_TARGET_KEY, _REMOVAL = keys.alias(), audit.alias()
_NAME_AT_REMOVAL = (
    select(_REMOVAL.c.changes[("name", "old")].as_string())
    .where(_REMOVAL.c.door_id == audit.c.door_id, _REMOVAL.c.action == "remove_door")
    .order_by(_REMOVAL.c.at.desc(), _REMOVAL.c.id.desc())
    .limit(1)
)
_NAMED = (
    select(
        audit,
        keys.c.name.label("key_name"),
        subjects.c.subject,
        subjects.c.display_name,
        func.coalesce(doors.c.name, _NAME_AT_REMOVAL.scalar_subquery()).label("door_name"),
        _TARGET_KEY.c.name.label("target_name"),
    )
    .outerjoin(keys, keys.c.id == audit.c.key_id)
    .outerjoin(_TARGET_KEY, _TARGET_KEY.c.id == audit.c.target_id)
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


def complete_grant(
    connection: Connection, actor: Actor, door_id: UUID, attempt_id: UUID | None, lock: str
) -> None:
    """Add what the lock did to the grant of an attempt, or else to this request's remote opening."""
    which = audit.c.target_id == attempt_id if attempt_id else audit.c.request_id == actor.request_id
    grant = (
        select(audit.c.id)
        .where(which, audit.c.door_id == door_id, audit.c.outcome == "granted")
        .order_by(audit.c.at.desc(), audit.c.id.desc())
    )
    connection.execute(update(audit).where(audit.c.id == connection.scalar(grant.limit(1))).values(lock=lock))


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

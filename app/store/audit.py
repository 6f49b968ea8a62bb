"""The audit log. An event is written in the transaction of what it records."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self
from uuid import UUID

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    bindparam,
    delete,
    func,
    insert,
    literal,
    select,
    tuple_,
    update,
)

from app.problems import Problem
from app.store import clock, outbox
from app.store.columns import Moment
from app.store.tables import Record, audit, doors, kept_faces, keys, now, receivers, subjects

COMMON = 20_000  # events; counting further would take longer than it can save

_WRITTEN = audit.c["id", "action", "outcome", "door_id", "key_id"]
_INSERT = insert(audit).returning(*_WRITTEN)
_ACTIVE_KEY = select(keys.c.id).where(keys.c.id == bindparam("actor"), keys.c.revoked_at.is_(None))
_INSERT_BY_ACTIVE_KEY = insert(audit).values(key_id=_ACTIVE_KEY.scalar_subquery()).returning(*_WRITTEN)
_FOR_ADMINS = ("nearest_id", "nearest_score", "threshold", "covered")
_TARGET_KEY, _REMOVAL, _NEAREST = keys.alias(), audit.alias(), subjects.alias()
_OLD_NAME = select(_REMOVAL.c.changes[("name", "old")].as_string()).limit(1)
_REMOVED_DOOR = (
    _OLD_NAME.where(_REMOVAL.c.door_id == audit.c.door_id, _REMOVAL.c.action == "remove_door")
    .order_by(_REMOVAL.c.at.desc(), _REMOVAL.c.id.desc())
    .scalar_subquery()
)
_REMOVED_RECEIVER = _OLD_NAME.where(
    _REMOVAL.c.target_id == audit.c.target_id, _REMOVAL.c.action == "remove_receiver"
).scalar_subquery()
_NAMED = (
    select(
        *(column for column in audit.c if column.name not in _FOR_ADMINS),
        keys.c.name.label("key_name"),
        subjects.c.subject,
        subjects.c.display_name,
        func.coalesce(doors.c.name, _REMOVED_DOOR).label("door_name"),
        func.coalesce(_TARGET_KEY.c.name, receivers.c.name, _REMOVED_RECEIVER).label("target_name"),
    )
    .outerjoin(keys, keys.c.id == audit.c.key_id)
    .outerjoin(_TARGET_KEY, _TARGET_KEY.c.id == audit.c.target_id)
    .outerjoin(receivers, receivers.c.id == audit.c.target_id)
    .outerjoin(subjects, subjects.c.id == audit.c.subject_id)
    .outerjoin(doors, doors.c.id == audit.c.door_id)
    .order_by(audit.c.at.desc(), audit.c.id.desc())
)
_NAMED_FOR_ADMINS = (
    _NAMED.add_columns(
        *audit.c[_FOR_ADMINS],
        _NEAREST.c.subject.label("nearest_subject"),
        _NEAREST.c.display_name.label("nearest_name"),
        kept_faces.c.event_id.is_not(None).label("has_face"),
    )
    .outerjoin(_NEAREST, _NEAREST.c.id == audit.c.nearest_id)
    .outerjoin(kept_faces, kept_faces.c.event_id == audit.c.id)
)


@dataclass(frozen=True)
class Actor:
    """On whose word something is done. With no key, it is the server or a command run beside it."""

    key_id: UUID | None = None
    request_id: str | None = None


class Bookmark(NamedTuple):
    """How far a reading of the log has come, and how the log stood when it began."""

    at: datetime
    id: int
    present: datetime
    last_id: int

    @classmethod
    def of(cls, event: Record) -> Self:
        return cls(event.at, event.id, event.present, event.last_id)


def record(connection: Connection, actor: Actor, action: str, **event: Any) -> None:
    """Write the event, or fail its transaction if the key was revoked since the request began."""
    values = {"action": action, "actor": actor.key_id, "request_id": actor.request_id, **event}
    written = connection.execute(_INSERT_BY_ACTIVE_KEY, values).one()
    if written.key_id != actor.key_id:
        raise Problem(401, "invalid_key", "This key has been revoked. Ask an admin for a new one.")
    outbox.add(connection, written)


def note(connection: Connection, actor: Actor, action: str, **event: Any) -> int:
    """Write an event that stands whatever has become of the key. Gives its id."""
    values = {"action": action, "key_id": actor.key_id, "request_id": actor.request_id, **event}
    outbox.add(connection, written := connection.execute(_INSERT, values).one())
    return int(written.id)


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


def complete_old_grants(connection: Connection) -> None:
    """0.1.0 wrote what the lock did only as another event of the same request."""
    calls = audit.alias()
    for answer in ("opened", "failed"):
        requests = select(calls.c.request_id).filter_by(action="lock", outcome=answer)
        grants = update(audit).filter_by(outcome="granted", lock=None).where(audit.c.request_id.in_(requests))
        connection.execute(grants.values(lock=answer))


def page(
    connection: Connection,
    limit: int,
    after: Bookmark | None,
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    for_admin: bool = False,
    possible_matches: bool = False,
    **equal: str | UUID | None,
) -> list[Record]:
    """Newest first. What a wrong clock dated in the future comes last, or it would hide what happens now.

    Only an admin reads whom a denied face was nearest to, or finds it among that person's events.
    """
    present, last_id = (after.present, after.last_id) if after else _present(connection)
    query = (_NAMED_FOR_ADMINS if for_admin else _NAMED).add_columns(
        literal(present, Moment).label("present"), literal(last_id, BigInteger).label("last_id")
    )
    if not for_admin:  # the photos that were viewed along with a denied face would tell who was nearest
        query = query.where(audit.c.action != "view_denied_face")
    conditions = {name: audit.c[name] == value for name, value in equal.items() if value is not None}
    if for_admin and possible_matches and "subject_id" in conditions:
        conditions["subject_id"] |= audit.c.nearest_id == equal["subject_id"]
    query = query.where(*_rarest_first(connection, list(conditions.values())))
    if since:
        query = query.where(audit.c.at >= since)
    if until:
        query = query.where(audit.c.at < until)
    parts = [audit.c.at <= present, (audit.c.at > present) & (audit.c.id <= last_id)]
    if after:
        earlier = tuple_(audit.c.at, audit.c.id) < (after.at, after.id)
        parts = [earlier, parts[1]] if after.at <= present else [parts[1] & earlier]
    events: list[Record] = []
    for part in parts:
        if len(events) < limit:
            events += connection.execute(query.where(part).limit(limit - len(events)))
    return events


def get(connection: Connection, event_id: int) -> Record:
    return connection.execute(_NAMED.where(audit.c.id == event_id)).one()


def last_time(connection: Connection, action: str) -> datetime | None:
    latest = select(func.max(audit.c.at)).where(audit.c.action == action, audit.c.at <= now() + clock.SKEW)
    moment: datetime | None = connection.scalar(latest)
    return moment


def forget_some(connection: Connection, age: timedelta) -> int:
    """Delete old events, few enough that other writers hardly wait."""
    old = select(audit.c.id).where(clock.older_than(connection, audit.c.at, age)).limit(500)
    return connection.execute(delete(audit).where(audit.c.id.in_(old))).rowcount


def _present(connection: Connection) -> tuple[datetime, int]:
    last_id = connection.scalar(select(func.max(audit.c.id))) or 0
    return now() + clock.SKEW, last_id


def _rarest_first(connection: Connection, conditions: list[ColumnElement[bool]]) -> list[ColumnElement[bool]]:
    """SQLite keeps no statistics, so it is told which condition is the rarest, and uses that one's index."""
    if len(conditions) < 2 or connection.dialect.name != "sqlite":
        return conditions

    def events_that_meet(condition: ColumnElement[bool]) -> int:
        some = select(audit.c.id).where(condition).limit(COMMON).subquery()
        return connection.execute(select(func.count()).select_from(some)).scalar_one()

    rarest, *others = sorted(conditions, key=events_that_meet)
    return [rarest, *map(func.likely, others)]

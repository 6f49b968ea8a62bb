"""The site's rules for erasing faces, and for each person the times from which those count."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, bindparam, delete, insert, or_, select, update

from app.store import clock
from app.store.tables import Record, audit, countdowns, now, retention, subjects

Countdown = tuple[UUID, str]  # whose it is, and its cause

_LAST_SEEN = (
    select(audit.c.at)
    .where(
        audit.c.subject_id == subjects.c.id,
        audit.c.at <= bindparam("now"),
        or_(audit.c.outcome.in_(["granted", "match"]), audit.c.action == "enroll"),
    )
    .order_by(audit.c.at.desc())
    .limit(1)
)


def rules(connection: Connection) -> Record | None:
    return connection.execute(select(retention)).first()


def set_rules(connection: Connection, **values: Any) -> None:
    if not connection.execute(update(retention).values(id=1, **values)).rowcount:
        connection.execute(insert(retention).values({"id": 1, "stretch": clock.stretch(connection)} | values))


def with_faces(connection: Connection) -> list[Record]:
    """With `seen_at`: when the log last has them matched or enrolled, if it still does."""
    shown = subjects.c["id", "subject", "display_name", "consent", "starts_at", "expires_at"]
    query = select(*shown, _LAST_SEEN.scalar_subquery().label("seen_at")).where(subjects.c.images > 0)
    return list(connection.execute(query, {"now": now()}))


def running(connection: Connection) -> dict[Countdown, datetime]:
    return {(row.subject_id, row.cause): row.since for row in connection.execute(select(countdowns))}


def of(connection: Connection, subject_id: UUID) -> dict[str, datetime]:
    own = select(countdowns).where(countdowns.c.subject_id == subject_id)
    return {row.cause: row.since for row in connection.execute(own)}


def stop(connection: Connection, which: Collection[Countdown]) -> None:
    if which:
        query = delete(countdowns).filter_by(subject_id=bindparam("whose"), cause=bindparam("why"))
        connection.execute(query, [{"whose": whose, "why": why} for whose, why in which])


def start(connection: Connection, which: Mapping[Countdown, datetime]) -> None:
    if which:
        rows = [{"subject_id": whose, "cause": why, "since": since} for (whose, why), since in which.items()]
        connection.execute(insert(countdowns), rows)


def have_stood(connection: Connection, span: timedelta) -> bool:
    """Whether the rules have surely been as they are for this long."""
    stood = clock.older_than(connection, retention.c.changed_at, span)
    return connection.execute(select(retention.c.id).where(stood)).first() is not None


def run_out(connection: Connection, cause: str, span: timedelta) -> list[UUID]:
    query = select(countdowns.c.subject_id).where(countdowns.c.cause == cause)
    return list(connection.scalars(query.where(clock.older_than(connection, countdowns.c.since, span))))

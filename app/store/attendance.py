"""When each person was first and last granted entry, day by day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from uuid import UUID

from sqlalchemy import Connection, Date, func, literal, select

from app.store import clock
from app.store.tables import Record, audit, now, subjects

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Days:
    """A period. Its days need not begin at midnight, so that a night shift can lie within one."""

    first: date
    last: date
    starts: time
    zone: tzinfo

    def latest_first(self) -> Iterator[date]:
        return (self.last - back * DAY for back in range((self.last - self.first).days + 1))

    def start_of(self, day: date) -> datetime:
        return datetime.combine(day, self.starts, self.zone)


def page(
    connection: Connection,
    limit: int,
    after: tuple[date, str] | None,
    days: Days,
    **equal: UUID | None,
) -> list[Record]:
    """The latest day first, and in it by label. Erased people are left out."""
    rows: list[Record] = []
    for day in days.latest_first():
        if len(rows) == limit:
            break
        if after and day > after[0]:
            continue
        grants = (
            select(
                audit.c.subject_id,
                func.min(audit.c.at).filter(audit.c.lock.is_distinct_from("failed")).label("first_in"),
                func.max(audit.c.at).label("last_seen"),
            )
            .filter_by(action="attempt", outcome="granted", **{name: id for name, id in equal.items() if id})
            .where(audit.c.at >= days.start_of(day))
            .where(audit.c.at < min(days.start_of(day + DAY), now() + clock.SKEW))
            .group_by(audit.c.subject_id)
            .subquery()
        )
        query = (
            select(literal(day, Date).label("day"), grants, *subjects.c["subject", "display_name", "folded"])
            .join_from(grants, subjects, subjects.c.id == grants.c.subject_id)
            .order_by(subjects.c.folded)
        )
        if after and day == after[0]:
            query = query.where(subjects.c.folded > after[1])
        rows += connection.execute(query.limit(limit - len(rows)))
    return rows

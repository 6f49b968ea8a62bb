"""What is remembered of staff lists: when each was saved, and which of them last named a person."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import Connection, delete, func, insert, or_, select, update

from app.store.tables import staff_lists, subjects

REMEMBERED_FILES = 200


def saved_at(connection: Connection, digest: str, claimed: datetime) -> datetime:
    """A list that has been imported before is as old as it was then, whatever has become of its file."""
    first: datetime | None = connection.scalar(
        select(staff_lists.c.saved_at).where(staff_lists.c.digest == digest)
    )
    if first:
        return first
    # Files' times are coarse. Of two lists that tie, the one that comes later is the newer.
    tie = staff_lists.c.saved_at.between(claimed, claimed + timedelta(milliseconds=1))
    latest = connection.scalar(select(func.max(staff_lists.c.saved_at)).where(tie))
    return latest + timedelta(microseconds=1) if latest else claimed


def remember(connection: Connection, digest: str, saved_at: datetime) -> None:
    connection.execute(delete(staff_lists).where(staff_lists.c.digest == digest))
    connection.execute(insert(staff_lists).values(digest=digest, saved_at=saved_at))


def put_before(connection: Connection, moment: datetime) -> None:
    """Make every list older than this, even one that a wrong clock dated in the future."""
    for saved in (staff_lists.c.saved_at, subjects.c.listed_at):
        later = update(saved.table).where(saved > moment)
        connection.execute(later.values({saved: moment - timedelta(microseconds=1)}))


def mark(connection: Connection, ids: Sequence[UUID], name: str, saved_at: datetime) -> None:
    """These people now belong to this list, unless they do by a newer version of it."""
    is_news = or_(subjects.c.list_name.is_distinct_from(name), subjects.c.listed_at < saved_at)
    marking = update(subjects).where(subjects.c.id.in_(ids), is_news)
    connection.execute(marking.values(list_name=name, listed_at=saved_at))


def add_files(connection: Connection, subject_id: UUID, marks: Iterable[str]) -> None:
    theirs = subjects.c.id == subject_id
    earlier = connection.scalar(select(subjects.c.listed_files).where(theirs).with_for_update()) or []
    files = list(dict.fromkeys([*earlier, *marks]))[-REMEMBERED_FILES:]
    connection.execute(update(subjects).where(theirs).values(listed_files=files))

"""People, found by id or by a label whose case, outer spaces and Unicode form do not matter."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, insert, select, tuple_, update

from app.problems import Problem
from app.store import clock, erased
from app.store.json_lists import holds
from app.store.tables import Record, badges, subjects, tombstones
from kiosk.names import folded, searchable

_BY_IDS = select(subjects).where(subjects.c.id.in_(bindparam("ids", expanding=True)))
_IN_BRIEF = _BY_IDS.with_only_columns(
    *subjects.c["id", "subject", "display_name", "consent", "suspended", "starts_at", "expires_at", "lapsed"]
)
_BY_LABEL = select(subjects).where(subjects.c.folded == bindparam("folded"))
_BY_BADGE = select(subjects).join(badges).where(badges.c.folded == bindparam("folded"))
_BY_ID = select(subjects).where(subjects.c.id == bindparam("id"))
_INDEX_BADGES = insert(badges)
_CREATE = insert(subjects).returning(subjects)
_CHANGE = update(subjects).where(subjects.c.id == bindparam("whose")).returning(subjects)

Order = Literal["subject", "name"]
ORDERS = {"subject": subjects.c.folded, "name": subjects.c.sort_name}


@dataclass(frozen=True)
class Filter:
    words: str | None = None
    in_badges: bool = True  # whether the words may be parts of a badge too
    group: str | None = None
    suspended: bool | None = None
    expires: tuple[datetime, datetime] | None = None  # between these

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions = [self._search(self.words)] if self.words else []
        if self.group:
            conditions.append(holds(subjects.c.groups, self.group))
        if self.suspended is not None:
            conditions.append(subjects.c.suspended == self.suspended)
        if self.expires:
            conditions.append(subjects.c.expires_at.between(*self.expires))
        return conditions

    def _search(self, text: str) -> ColumnElement[bool]:
        searched = (
            subjects.c.search_text if self.in_badges else subjects.c.sort_name + " " + subjects.c.folded
        )
        words = [searched.contains(word, autoescape=True) for word in searchable(text).split()]
        in_label = subjects.c.folded.contains(folded(text), autoescape=True)  # which may be only punctuation
        return in_label | and_(*words) if words else in_label


def name_of(person: Record) -> str:
    return str(person.display_name or person.subject)


def identity(person: Record) -> str:
    """Their name, and the label that tells them from a namesake."""
    return f"{person.display_name} ({person.subject})" if person.display_name else str(person.subject)


def missing() -> Problem:
    return Problem(404, "subject_not_found", "There is no such person. They may have been erased.")


def label_taken(holder: Record) -> Problem:
    detail = f"{holder.display_name or 'Somebody else'} already has that ID. Choose another."
    return Problem(409, "subject_exists", detail, subject=holder.subject, subject_id=holder.id)


def by_label(connection: Connection, label: str) -> Record | None:
    return connection.execute(_BY_LABEL, {"folded": folded(label)}).first()


def with_badge(connection: Connection, number: str) -> list[Record]:
    return list(connection.execute(_BY_BADGE, {"folded": folded(number)}))


def get(connection: Connection, subject_id: UUID) -> Record:
    if person := connection.execute(_BY_ID, {"id": subject_id}).first():
        return person
    raise missing()


def hold(connection: Connection, subject_id: UUID, *, to_change: bool = False) -> Record | None:
    """The person, whom nobody else can change or erase until the transaction ends."""
    query = select(subjects).where(subjects.c.id == subject_id).with_for_update(read=not to_change)
    return connection.execute(query).first()


def by_ids(connection: Connection, ids: Iterable[UUID]) -> dict[UUID, Record]:
    """Those who have not been erased."""
    return {person.id: person for person in connection.execute(_BY_IDS, {"ids": list(ids)}).all()}


def in_brief(connection: Connection, ids: Iterable[UUID]) -> dict[UUID, Record]:
    """As `by_ids`, but only their names and what could bar their face."""
    return {person.id: person for person in connection.execute(_IN_BRIEF, {"ids": list(ids)}).all()}


def page(
    connection: Connection,
    only: Filter,
    order: Order = "subject",
    limit: int | None = None,
    after: tuple[str, str] | None = None,
) -> list[Record]:
    """`after` is a place in the order, and the folded label that breaks ties."""
    key = (ORDERS[order], subjects.c.folded)
    query = select(subjects).where(*only.conditions()).order_by(*key).limit(limit)
    return list(connection.execute(query.where(tuple_(*key) > after) if after else query))


def create(connection: Connection, shard_id: UUID, fields: Mapping[str, Any]) -> Record:
    values = {"id": uuid4(), "shard_id": shard_id, **fields, **derived(fields)}
    person = connection.execute(_CREATE, values).one()
    index_badges(connection, [values])
    return person


def change(connection: Connection, subject_id: UUID, fields: Mapping[str, Any]) -> Record:
    if fields.keys() & {"subject", "display_name", "badges"}:
        fields = {**fields, **derived({**get(connection, subject_id)._asdict(), **fields})}
    person = connection.execute(_CHANGE, {"whose": subject_id, **fields}).one()
    if "badges" in fields:
        connection.execute(delete(badges).filter_by(subject_id=subject_id))
        index_badges(connection, [person._asdict()])
    return person


def index_badges(connection: Connection, people: Iterable[Mapping[str, Any]]) -> None:
    """Of people who have just been written, so that `with_badge` finds them."""
    rows = [
        {"folded": number, "subject_id": person["id"]}
        for person in people
        for number in set(map(folded, person.get("badges", ())))
    ]
    if rows:
        connection.execute(_INDEX_BADGES, rows)


def mark_lapsed(connection: Connection) -> None:
    """Those whose expiry has come. Somebody whose row is in use is left for the next time."""
    due = select(subjects.c.id).where(~subjects.c.lapsed, clock.has_passed(connection, subjects.c.expires_at))
    marking = update(subjects).where(subjects.c.id.in_(due.with_for_update(skip_locked=True)))
    connection.execute(marking.values(lapsed=True))


def erase(connection: Connection, subject_id: UUID) -> None:
    deletion = delete(subjects).where(subjects.c.id == subject_id).returning(subjects.c.folded)
    digest = erased.digest(connection, connection.execute(deletion).scalar_one())
    connection.execute(insert(tombstones).values(id=subject_id, kind="subject", label_digest=digest))


def derived(person: Mapping[str, Any]) -> dict[str, Any]:
    """The columns by which a person is found and sorted."""
    label, name = person["subject"], person.get("display_name")
    return {
        "folded": folded(label),
        "sort_name": searchable(name or label),
        "search_text": searchable(" ".join([label, name or "", *person.get("badges", ())])),
    }

"""People, found by id or by a label whose case, outer spaces and Unicode form do not matter."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, tuple_, update

from app.problems import Problem
from app.store import erased
from app.store.lists import holds
from app.store.tables import Record, subjects, tombstones
from kiosk.names import searchable

_STANDING = select(subjects).where(subjects.c.id.in_(bindparam("ids", expanding=True)))
_BY_LABEL = select(subjects).where(subjects.c.folded == bindparam("folded"))

Order = Literal["subject", "name"]
ORDERS = {"subject": subjects.c.folded, "name": subjects.c.sort_name}


@dataclass(frozen=True)
class Filter:
    words: str | None = None
    group: str | None = None
    suspended: bool | None = None
    expires: tuple[datetime, datetime] | None = None  # between these

    def conditions(self) -> list[ColumnElement[bool]]:
        words = searchable(self.words or "").split()
        conditions = [subjects.c.search_text.contains(word, autoescape=True) for word in words]
        if self.words and not words:  # only punctuation, which a label may be
            conditions.append(subjects.c.folded.contains(fold(self.words), autoescape=True))
        if self.group:
            conditions.append(holds(subjects.c.groups, self.group))
        if self.suspended is not None:
            conditions.append(subjects.c.suspended == self.suspended)
        if self.expires:
            conditions.append(subjects.c.expires_at.between(*self.expires))
        return conditions


def fold(label: str) -> str:
    visible = "".join(character for character in label if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()).strip()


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
    return connection.execute(_BY_LABEL, {"folded": fold(label)}).first()


def with_badge(connection: Connection, number: str) -> list[Record]:
    return list(connection.execute(select(subjects).where(holds(subjects.c.folded_badges, fold(number)))))


def get(connection: Connection, subject_id: UUID) -> Record:
    if person := connection.execute(select(subjects).where(subjects.c.id == subject_id)).first():
        return person
    raise missing()


def hold(connection: Connection, subject_id: UUID, *, to_change: bool = False) -> Record | None:
    """The person, whom nobody else can change or erase until the transaction ends."""
    query = select(subjects).where(subjects.c.id == subject_id).with_for_update(read=not to_change)
    return connection.execute(query).first()


def standing(connection: Connection, ids: Iterable[UUID]) -> dict[UUID, Record]:
    """Those who have not been erased."""
    return {person.id: person for person in connection.execute(_STANDING, {"ids": list(ids)}).all()}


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
    return connection.execute(insert(subjects).returning(subjects), values).one()


def change(connection: Connection, subject_id: UUID, fields: Mapping[str, Any]) -> Record:
    if fields.keys() & {"subject", "display_name", "badges"}:
        fields = {**fields, **derived({**get(connection, subject_id)._asdict(), **fields})}
    changed = update(subjects).where(subjects.c.id == subject_id).values(dict(fields))
    return connection.execute(changed.returning(subjects)).one()


def erase(connection: Connection, subject_id: UUID) -> None:
    deletion = delete(subjects).where(subjects.c.id == subject_id).returning(subjects.c.folded)
    digest = erased.digest(connection, connection.execute(deletion).scalar_one())
    connection.execute(insert(tombstones).values(id=subject_id, kind="subject", label_digest=digest))


def derived(person: Mapping[str, Any]) -> dict[str, Any]:
    """The columns by which a person is found and sorted."""
    label, name, badges = person["subject"], person.get("display_name"), person.get("badges", [])
    return {
        "folded": fold(label),
        "folded_badges": list(map(fold, badges)),
        "sort_name": searchable(name or label),
        "search_text": searchable(" ".join([label, name or "", *badges])),
    }

"""People, found by id or by a label whose case, outer spaces and Unicode form do not matter."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, bindparam, delete, insert, or_, select, update

from app.problems import Problem
from app.store.tables import Record, subjects, tombstones

_STANDING = select(subjects).where(subjects.c.id.in_(bindparam("ids", expanding=True)))
_BY_LABEL = select(subjects).where(subjects.c.folded == bindparam("folded"))


def fold(label: str) -> str:
    visible = "".join(character for character in label if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()).strip()


def missing() -> Problem:
    return Problem(404, "subject_not_found", "There is no such person. They may have been erased.")


def label_taken(holder: Record) -> Problem:
    detail = "Somebody else has that label. Choose another."
    return Problem(409, "subject_exists", detail, subject=holder.subject, subject_id=holder.id)


def by_label(connection: Connection, label: str) -> Record | None:
    return connection.execute(_BY_LABEL, {"folded": fold(label)}).first()


def get(connection: Connection, subject_id: UUID) -> Record:
    if person := connection.execute(select(subjects).where(subjects.c.id == subject_id)).first():
        return person
    raise missing()


def hold(connection: Connection, subject_id: UUID) -> Record | None:
    """The person, who can be neither changed nor erased until the transaction ends."""
    query = select(subjects).where(subjects.c.id == subject_id).with_for_update(read=True)
    return connection.execute(query).first()


def standing(connection: Connection, ids: Iterable[UUID]) -> dict[UUID, Record]:
    """Those who have not been erased."""
    return {person.id: person for person in connection.execute(_STANDING, {"ids": list(ids)}).all()}


def page(connection: Connection, limit: int, after: str | None, search: str | None) -> list[Record]:
    query = select(subjects).order_by(subjects.c.folded).limit(limit)
    if after:
        query = query.where(subjects.c.folded > fold(after))
    if search:
        names = (subjects.c.folded, subjects.c.folded_display_name)
        query = query.where(or_(*(name.contains(fold(search), autoescape=True) for name in names)))
    return list(connection.execute(query))


def create(connection: Connection, shard_id: UUID, fields: Mapping[str, Any]) -> Record:
    values = {"id": uuid4(), "shard_id": shard_id, **_with_folded(fields)}
    return connection.execute(insert(subjects).returning(subjects), values).one()


def change(connection: Connection, subject_id: UUID, fields: Mapping[str, Any]) -> Record:
    changed = update(subjects).where(subjects.c.id == subject_id).values(_with_folded(fields))
    return connection.execute(changed.returning(subjects)).one()


def erase(connection: Connection, subject_id: UUID) -> None:
    connection.execute(delete(subjects).where(subjects.c.id == subject_id))
    connection.execute(insert(tombstones).values(id=subject_id, kind="subject"))


def _with_folded(fields: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(fields)
    for name, column in (("subject", "folded"), ("display_name", "folded_display_name")):
        if name in fields:
            values[column] = fields[name] and fold(fields[name])
    return values

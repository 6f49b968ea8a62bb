"""Stored faces, and the templates made from them."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.problems import Problem
from app.store.tables import Record, photos, subjects, tombstones

_IN_GROUP = (
    select(photos.c.id, photos.c.subject_id)
    .join(subjects)
    .where(subjects.c.shard_id == bindparam("shard_id"))
    .order_by(subjects.c.created_at, subjects.c.id, photos.c.position)
)
_TEMPLATES = select(photos.c.id, photos.c.template).where(photos.c.id.in_(bindparam("ids", expanding=True)))


def missing() -> Problem:
    return Problem(404, "image_not_found", "This person has no such photo. GET /subjects/{id} lists them.")


def of(connection: Connection, subject_id: UUID) -> list[Record]:
    query = select(photos.c.id, photos.c.position, photos.c.digest, photos.c.created_at)
    return list(
        connection.execute(query.where(photos.c.subject_id == subject_id).order_by(photos.c.position))
    )


def in_shard(connection: Connection, shard_id: UUID) -> Sequence[Record]:
    return connection.execute(_IN_GROUP, {"shard_id": shard_id}).all()


def faces_in_shard(connection: Connection, shard_id: UUID) -> Sequence[Record]:
    return connection.execute(_IN_GROUP.add_columns(photos.c.face), {"shard_id": shard_id}).all()


def templates(connection: Connection, ids: Sequence[UUID]) -> Sequence[Record]:
    return connection.execute(_TEMPLATES, {"ids": ids}).all()


def face(connection: Connection, subject_id: UUID, photo_id: UUID) -> bytes:
    query = select(photos.c.face).where(photos.c.id == photo_id, photos.c.subject_id == subject_id)
    if data := connection.scalar(query):
        return bytes(data)
    raise missing()


def add(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    connection.execute(insert(photos), rows)


def replace_template(connection: Connection, photo_id: UUID, template: bytes) -> None:
    connection.execute(update(photos).where(photos.c.id == photo_id).values(template=template))


def erase(connection: Connection, ids: Sequence[UUID]) -> None:
    connection.execute(delete(photos).where(photos.c.id.in_(ids)))
    connection.execute(insert(tombstones), [{"id": photo_id, "kind": "photo"} for photo_id in ids])

"""Stored faces, and the templates made from them."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.problems import Problem
from app.store.tables import Record, photos, subjects, tombstones

NO_TEMPLATE = b"none"  # in place of one that was lost

_IN_SHARD = (
    select(photos.c.id, photos.c.subject_id)
    .join(subjects)
    .where(subjects.c.shard_id == bindparam("shard_id"))
    .order_by(subjects.c.created_at, subjects.c.id, photos.c.position)
)
_TEMPLATES = select(photos.c.id, photos.c.template).where(photos.c.id.in_(bindparam("ids", expanding=True)))


def missing() -> Problem:
    return Problem(404, "image_not_found", "This person has no such photo. It may have been deleted.")


def of(connection: Connection, subject_id: UUID) -> list[Record]:
    query = select(photos.c.id, photos.c.position, photos.c.digest, photos.c.created_at)
    return list(
        connection.execute(query.where(photos.c.subject_id == subject_id).order_by(photos.c.position))
    )


def in_shard(connection: Connection, shard_id: UUID) -> Sequence[Record]:
    return connection.execute(_IN_SHARD, {"shard_id": shard_id}).all()


def faces(connection: Connection, ids: Collection[UUID]) -> Sequence[Record]:
    query = select(*photos.c["id", "subject_id", "face", "checksum"]).where(photos.c.id.in_(ids))
    return connection.execute(query).all()


def format_of(face: bytes) -> str:
    return "png" if face.startswith(b"\x89PNG") else "jpeg"


def is_damaged(face: bytes, checksum: int | None) -> bool:
    return checksum is not None and checksum != zlib.crc32(face)


def templates(connection: Connection, ids: Sequence[UUID]) -> Sequence[Record]:
    return connection.execute(_TEMPLATES, {"ids": ids}).all()


def face(connection: Connection, subject_id: UUID, photo_id: UUID) -> bytes:
    query = select(photos.c.face).where(photos.c.id == photo_id, photos.c.subject_id == subject_id)
    if data := connection.scalar(query):
        return bytes(data)
    raise missing()


def add(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    connection.execute(insert(photos), [{**row, "checksum": zlib.crc32(row["face"])} for row in rows])


def replace_template(connection: Connection, photo: Record, template: bytes) -> None:
    """The face that it was made from counts as sound from now on."""
    _update(connection, photo.id, template=template, checksum=zlib.crc32(photo.face))


def drop_template(connection: Connection, photo_id: UUID) -> None:
    _update(connection, photo_id, template=NO_TEMPLATE)


def erase(connection: Connection, ids: Sequence[UUID]) -> None:
    connection.execute(delete(photos).where(photos.c.id.in_(ids)))
    connection.execute(insert(tombstones), [{"id": photo_id, "kind": "photo"} for photo_id in ids])


def _update(connection: Connection, photo_id: UUID, **values: Any) -> None:
    connection.execute(update(photos).where(photos.c.id == photo_id).values(values))

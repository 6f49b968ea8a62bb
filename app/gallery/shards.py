"""Who is trained with whom. Training is cubic in a shard's photos, so no shard may grow large."""

from math import ceil
from uuid import UUID

from sqlalchemy import Connection

from app.recognition import SHARD_PHOTOS
from app.store import shards

OVERFLOW = 1.5  # a shard is split only at this many times its size, since a split throws its training away


def for_newcomer(connection: Connection) -> UUID:
    return shards.with_room(connection, SHARD_PHOTOS)


def split_if_large(connection: Connection, shard_id: UUID, revision: int) -> None:
    """Share its people out evenly between itself and new shards."""
    if (total := shards.get(connection, shard_id).photos) <= OVERFLOW * SHARD_PHOTOS:
        return
    photos_of = shards.people(connection, shard_id)
    parts: list[dict[UUID, int]] = [{} for _ in range(ceil(total / SHARD_PHOTOS))]
    for person in sorted(photos_of, key=photos_of.__getitem__, reverse=True):
        min(parts, key=lambda part: sum(part.values()))[person] = photos_of[person]
    for part in filter(None, parts[1:]):
        shards.split_off(connection, shard_id, part, revision)

"""Reading one shard into memory. Damage is noted and worked around, so that it locks nobody out."""

from dataclasses import dataclass
from uuid import UUID

import structlog
from sqlalchemy import Connection

from app.gallery.templates import remake
from app.recognition import Arrays, Member, Recogniser, Shard
from app.store import photos, shards
from app.store.arrays import unpack

log = structlog.get_logger(__name__)


@dataclass(frozen=True)
class HeldShard:
    revision: int
    members: list[Member]
    shard: Shard | None  # None when all of its photos are left out
    is_damaged: bool  # in the database, until it is mended there
    damaged_templates: set[UUID]
    left_out: set[UUID]  # photos that have neither a template nor a sound face

    def sound_templates(self) -> dict[UUID, Arrays]:
        everything = (photo for member in self.members for photo in member.photos.items())
        return {photo_id: held for photo_id, held in everything if photo_id not in self.damaged_templates}


def load_shard(
    connection: Connection, recogniser: Recogniser, shard_id: UUID, revision: int, before: HeldShard | None
) -> HeldShard:
    """Templates that were held before are not read again."""
    listed = photos.in_shard(connection, shard_id)
    templates = before.sound_templates() if before else {}
    wanted = [photo_id for photo_id, _ in listed if photo_id not in templates]
    read, damaged = _read_templates(connection, recogniser, wanted) if wanted else ({}, set())
    templates |= read

    people: dict[UUID, dict[UUID, Arrays]] = {}
    for photo_id, subject_id in listed:
        if photo_id in templates:
            people.setdefault(subject_id, {})[photo_id] = templates[photo_id]
    members = [Member(subject_id, own) for subject_id, own in people.items()]

    stored = shards.learnt_by(connection, shard_id)
    # What was learnt may rest on a photo that is now left out.
    learnt = unpack(stored) if stored and not damaged else None
    if is_damaged := bool(damaged) or (stored is not None and learnt is None):
        log.warning("mending a shard from its stored faces", shard_id=str(shard_id), templates=len(damaged))
    shard = Shard.of(members, learnt) if members else None
    return HeldShard(revision, members, shard, is_damaged, damaged, set(wanted) - read.keys())


def _read_templates(
    connection: Connection, recogniser: Recogniser, photo_ids: list[UUID]
) -> tuple[dict[UUID, Arrays], set[UUID]]:
    """The templates that can be had, and the photos whose rows need mending."""
    templates, damaged, dropped = {}, set[UUID](), set[UUID]()
    for photo_id, stored in photos.templates(connection, photo_ids):
        if template := unpack(stored):
            templates[photo_id] = template
        else:
            (dropped if stored == photos.NO_TEMPLATE else damaged).add(photo_id)
    if damaged or dropped:
        for photo in photos.faces(connection, damaged | dropped):
            if template := remake(recogniser, photo):
                templates[photo.id] = template
                damaged.add(photo.id)
    return templates, damaged

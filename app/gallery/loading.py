"""Reading one shard into memory. Damage is noted and worked around, so that it locks nobody out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import structlog
from sqlalchemy import Connection

from app.gallery.learnt import all_atoms, seal_of
from app.gallery.templates import remake
from app.recognition import Arrays, Member, Recogniser, Shard
from app.store import photos, shards
from app.store.arrays import unpack

log = structlog.get_logger(__name__)


@dataclass(frozen=True)
class HeldShard:
    revision: int
    shard: Shard | None  # None when all of its photos are left out
    seal: bytes | None  # the key to its people's atoms
    members: dict[UUID, Member] = field(default_factory=dict)  # none once training has seen every photo
    is_damaged: bool = False  # in the database, until it is mended there
    damaged_templates: set[UUID] = field(default_factory=set)
    left_out: set[UUID] = field(default_factory=set)  # photos that have neither a template nor a sound face

    def has(self, person: UUID) -> bool:
        return self.shard is not None and person.int in self.shard.places

    def sound_templates(self) -> dict[UUID, Arrays]:
        everything = (photo for member in self.members.values() for photo in member.photos.items())
        return {photo_id: held for photo_id, held in everything if photo_id not in self.damaged_templates}


def load_shard(
    connection: Connection, recogniser: Recogniser, shard_id: UUID, revision: int, before: HeldShard | None
) -> HeldShard:
    """Reads no atoms, and templates only if the shard has changed since its training."""
    learnt, is_damaged = _read_learnt(connection, shard_id)
    if learnt and not (before and before.is_damaged):
        shard = Shard.as_trained(learnt)
        # Losing a photo drops the training, so equal numbers mean the same photos.
        enrolled = {person: size for person, size in shards.people(connection, shard_id).items() if size}
        if enrolled == {person.id: len(person.photos) for person in shard.people}:
            return HeldShard(revision, shard, seal_of(learnt))
    held = before.sound_templates() if before else {}
    return _with_templates(connection, recogniser, shard_id, revision, learnt, is_damaged, held)


def examine_shard(connection: Connection, recogniser: Recogniser, shard_id: UUID, revision: int) -> HeldShard:
    """Reads all of its rows, and so finds whatever damage there is."""
    learnt, is_damaged = _read_learnt(connection, shard_id)
    if learnt and all_atoms(connection, learnt) is None:
        learnt, is_damaged = None, True
    return _with_templates(connection, recogniser, shard_id, revision, learnt, is_damaged, {})


def read_templates(
    connection: Connection, recogniser: Recogniser, photo_ids: Sequence[UUID]
) -> tuple[dict[UUID, Arrays], set[UUID]]:
    """The templates that can be had, and the photos whose rows need mending."""
    if not photo_ids:
        return {}, set()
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


def _read_learnt(connection: Connection, shard_id: UUID) -> tuple[Arrays | None, bool]:
    """It, and whether it is damaged."""
    stored = shards.learnt_by(connection, shard_id)
    learnt = unpack(stored) if stored else None
    return learnt, stored is not None and learnt is None


def _with_templates(
    connection: Connection,
    recogniser: Recogniser,
    shard_id: UUID,
    revision: int,
    learnt: Arrays | None,
    is_damaged: bool,
    held: dict[UUID, Arrays],
) -> HeldShard:
    listed = photos.in_shard(connection, shard_id)
    wanted = [photo_id for photo_id, _ in listed if photo_id not in held]
    read, damaged = read_templates(connection, recogniser, wanted)
    templates = held | read

    people: dict[UUID, dict[UUID, Arrays]] = {}
    for photo_id, subject_id in listed:
        if template := templates.get(photo_id):
            people.setdefault(subject_id, {})[photo_id] = template
    members = {subject_id: Member(subject_id, own) for subject_id, own in people.items()}

    if is_damaged := is_damaged or bool(damaged):
        log.warning("mending a shard from its stored faces", shard_id=str(shard_id), templates=len(damaged))
        learnt = None  # which may rest on a photo that is now left out
    shard = Shard.of(list(members.values()), learnt) if members else None
    seal = seal_of(learnt) if learnt else None
    return HeldShard(revision, shard, seal, members, is_damaged, damaged, set(wanted) - read.keys())

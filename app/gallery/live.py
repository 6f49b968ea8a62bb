"""This replica's copy of the model, kept level with the database one shard at a time."""

import threading
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection

from app import metrics
from app.problems import Problem
from app.recognition import Arrays, Group, Member, Model, Recogniser
from app.store import photos, revisions, shards
from app.store.arrays import unpack
from app.store.database import Database, unavailable
from app.store.tables import Record


@dataclass(frozen=True)
class HeldShard:
    revision: int
    members: list[Member]
    shard: Group


@dataclass(frozen=True)
class Version:
    revision: int
    shards: dict[UUID, HeldShard]
    model: Model


class LiveModel:
    def __init__(self, database: Database, recogniser: Recogniser) -> None:
        self._database = database
        self._recogniser = recogniser
        self._refreshing = threading.Lock()
        self._held = Version(-1, {}, recogniser.model([]))

    def at(self, revision: int) -> Version:
        """The version that the database named just now, or a later one."""
        if (held := self._held).revision == revision:
            return held
        with self._refreshing:
            if self._held.revision != revision:
                self._held = self._refreshed()
            return self._held

    def latest(self) -> Version:
        head = self._database.first(revisions.HEAD)
        if head is None:
            raise unavailable()
        return self.at(head.revision)

    def require_compatible(self, head: Record) -> None:
        if head.fingerprint != self._recogniser.fingerprint:
            detail = (
                "Another server has rebuilt the gallery with other weights or another version of rdlrr. "
                "Give every replica the same, and restart this one."
            )
            raise Problem(503, "model_mismatch", detail, retry_after=5)

    def _refreshed(self) -> Version:
        with self._database.read() as connection:
            head = revisions.head(connection)
            self.require_compatible(head)
            if head.revision == self._held.revision:
                return self._held
            with metrics.REFRESH.time():
                held = {
                    shard_id: self._shard(connection, shard_id, revision)
                    for shard_id, revision in shards.occupied(connection).items()
                }
                return Version(head.revision, held, self._recogniser.model([h.shard for h in held.values()]))

    def _shard(self, connection: Connection, shard_id: UUID, revision: int) -> HeldShard:
        before = self._held.shards.get(shard_id)
        if before and before.revision == revision:
            return before
        members = _members(connection, shard_id, before.members if before else [])
        learnt = shards.learnt_by(connection, shard_id)
        return HeldShard(
            revision, members, self._recogniser.group(members, unpack(learnt) if learnt else None)
        )


def _members(connection: Connection, shard_id: UUID, known: list[Member]) -> list[Member]:
    templates = {photo_id: template for member in known for photo_id, template in member.photos.items()}
    listed = photos.in_shard(connection, shard_id)
    if wanted := [photo_id for photo_id, _ in listed if photo_id not in templates]:
        templates |= {photo_id: unpack(data) for photo_id, data in photos.templates(connection, wanted)}
    people: dict[UUID, dict[UUID, Arrays]] = {}
    for photo_id, subject_id in listed:
        people.setdefault(subject_id, {})[photo_id] = templates[photo_id]
    return [Member(subject_id, own) for subject_id, own in people.items()]

"""This replica's copy of the model, kept level with the database one shard at a time."""

import threading
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection

from app import metrics
from app.gallery.loading import HeldShard, load_shard
from app.gallery.templates import fingerprint
from app.problems import Problem
from app.recognition import Model, Recogniser
from app.store import revisions, shards
from app.store.database import Database, unavailable
from app.store.tables import Record


@dataclass(frozen=True)
class Version:
    revision: int
    shards: dict[UUID, HeldShard]
    model: Model

    def left_out(self, shard_id: UUID) -> set[UUID]:
        return self.shards[shard_id].left_out if shard_id in self.shards else set()

    @property
    def damaged_images(self) -> int:
        return sum(len(held.left_out) for held in self.shards.values())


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
        if head.fingerprint != fingerprint(self._recogniser):
            detail = (
                "Another server has rebuilt the gallery with other weights or another version of rdlrr. "
                "Give every replica the same, and restart this one."
            )
            raise Problem(503, "model_mismatch", detail, retry_after=5)

    def _refreshed(self) -> Version:
        with self._database.read() as connection:
            head = revisions.head(connection)
            self.require_compatible(head)
            self._database.require_current_key(connection)
            if head.revision == self._held.revision:
                return self._held
            with metrics.REFRESH.time():
                held = {
                    shard_id: self._shard(connection, shard_id, revision)
                    for shard_id, revision in shards.occupied(connection).items()
                }
                model = self._recogniser.model([each.shard for each in held.values() if each.shard])
                return Version(head.revision, held, model)

    def _shard(self, connection: Connection, shard_id: UUID, revision: int) -> HeldShard:
        before = self._held.shards.get(shard_id)
        if before and before.revision == revision:
            return before
        return load_shard(connection, self._recogniser, shard_id, revision, before)

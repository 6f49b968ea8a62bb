"""This replica's copy of the model, kept level with the database one shard at a time."""

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from sqlalchemy import Connection

from app import metrics
from app.gallery.loading import HeldShard, examine_shard, load_shard
from app.gallery.source import AtomCache, DatabaseSource, Unreadable
from app.gallery.templates import require_compatible
from app.recognition import Model, Recogniser
from app.store import revisions, shards
from app.store.database import Database, unavailable

T = TypeVar("T")

TRIES = 5


@dataclass(frozen=True)
class Version:
    revision: int
    shards: dict[UUID, HeldShard]
    source: DatabaseSource
    model: Model

    @property
    def damaged_images(self) -> int:
        return sum(len(held.left_out) for held in self.shards.values())


class LiveModel:
    def __init__(self, database: Database, recogniser: Recogniser) -> None:
        self._database = database
        self._recogniser = recogniser
        self._refreshing = threading.Lock()
        self._held = self._version(-1, {}, AtomCache({}))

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

    def ask(self, version: Version, question: Callable[[Version], T]) -> T:
        """Put it to that version, or to a later one if the rows that it needs have changed or are damaged."""
        for _ in range(TRIES):
            try:
                return question(version)
            except Unreadable as error:
                version = self._after(version, error.people)
        raise unavailable()

    def _after(self, failed: Version, people: Collection[UUID]) -> Version:
        with self._refreshing:
            doubted = {
                shard_id
                for shard_id, held in failed.shards.items()
                if held is self._held.shards.get(shard_id) and any(map(held.has, people))
            }
            self._held = self._refreshed(doubted)
            return self._held

    def _refreshed(self, doubted: Collection[UUID] = ()) -> Version:
        with self._database.read() as connection:
            head = revisions.head(connection)
            require_compatible(self._recogniser, head)
            self._database.require_current_key(connection)
            if head.revision == self._held.revision and not doubted:
                return self._held
            with metrics.REFRESH.time():
                held = {
                    shard_id: self._shard(connection, shard_id, revision, shard_id in doubted)
                    for shard_id, revision in shards.occupied(connection).items()
                }
                return self._version(head.revision, held, self._held.source.cache)

    def _shard(self, connection: Connection, shard_id: UUID, revision: int, is_doubted: bool) -> HeldShard:
        before = self._held.shards.get(shard_id)
        if not (before and before.revision == revision):
            return load_shard(connection, self._recogniser, shard_id, revision, before)
        return examine_shard(connection, self._recogniser, shard_id, revision) if is_doubted else before

    def _version(self, revision: int, held: dict[UUID, HeldShard], cache: AtomCache) -> Version:
        source = DatabaseSource(self._database, self._recogniser, held, cache)
        model = self._recogniser.model([each.shard for each in held.values() if each.shard], source)
        return Version(revision, held, source, model)

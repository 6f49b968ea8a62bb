"""A start reads few rows. The rest are examined afterwards, so that damage is mended before it spreads."""

from uuid import UUID

from app.gallery.gallery import Gallery
from app.gallery.loading import examine_shard
from app.gallery.rebuild import mend_shard
from app.gallery.templates import require_compatible
from app.store import revisions, shards


class Patrol:
    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._ahead: list[UUID] | None = None

    def step(self) -> None:
        """Examine the next of the shards that there were at the start."""
        if self._ahead is None:
            self._ahead = list(self._gallery.live.latest().shards)
        if self._ahead and self._is_sound(self._ahead[-1]):
            self._ahead.pop()

    def _is_sound(self, shard_id: UUID) -> bool:
        """If not, it is mended, and examined again in case it changed meanwhile."""
        with self._gallery.database.read() as connection:
            require_compatible(self._gallery.recogniser, revisions.head(connection))
            if (revision := shards.occupied(connection).get(shard_id)) is None:
                return True
            held = examine_shard(connection, self._gallery.recogniser, shard_id, revision)
        if held.is_damaged:
            mend_shard(self._gallery, shard_id, held)
        return not held.is_damaged

"""All that a running server holds, and its work between requests."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial
from typing import TypeVar

from app.access import captures, denials
from app.access.attempts import Attempts
from app.access.cooldown import Cooldown
from app.access.doors import withdraw_lapsed_codes
from app.access.glimpse import Lookout
from app.access.judge import Judge
from app.access.keys import revoke_expired
from app.access.opening import Locks
from app.access.presence import Watch
from app.access.visits import Visits
from app.api.limits import Lane, RateLimit
from app.background import Chore
from app.gallery.gallery import Gallery
from app.gallery.patrol import Patrol
from app.gallery.people import scrub
from app.gallery.trainer import train_next
from app.outbox.sender import Sender
from app.privacy.old_events import forget_old_events
from app.privacy.retention import erase_due
from app.settings import Settings
from app.store.database import unavailable

T = TypeVar("T")

KIOSK_BURST_SECONDS = 10
LOOK_UP_SECONDS = 5
TRAINER_NICENESS = 5  # any lower a priority, and it would be left waiting while it holds the GIL


class Site:
    def __init__(self, settings: Settings, gallery: Gallery) -> None:
        self.settings = settings
        self.gallery = gallery
        self.database = gallery.database
        self.locks = Locks()
        self.lookout = Lookout(gallery)
        cooldown = Cooldown(settings.cooldown_after, settings.cooldown_seconds)
        self.judge = Judge(self.database, settings.time_zone, cooldown)
        self.attempts = Attempts(self.database, self.lookout, self.judge)
        self.visits = Visits(self.database, self.lookout, self.judge)
        # Apart, so that neither an import nor an export keeps anybody waiting at a door.
        self.lanes = {
            "keys": Lane("keys", 4, 1024),
            "faces": Lane("faces", settings.threads, settings.queue),
            "enrol": Lane("enrol", settings.threads, settings.queue),
            "crowds": Lane("crowds", max(1, settings.threads // 2), settings.queue),
            "research": Lane("research", 1, settings.queue),
            "lists": Lane("lists", 1, 4),
            "records": Lane("records", 6, 4 * settings.queue),
            "receivers": Lane("receivers", 2, 8),  # for calls that wait on one
        }
        rate = settings.kiosk_rate
        self.kiosk_rate = RateLimit(
            rate, rate * KIOSK_BURST_SECONDS, f"A kiosk key may make {rate:g} requests a second. Slow down."
        )
        self.failure_rate = RateLimit(0.5, 20, "Too many wrong keys from this address. Check the key.")
        self.trainer = Chore("trainer", partial(train_next, gallery), 0.5, TRAINER_NICENESS)
        self.sender = Sender(self.database)
        self._chores = [
            self.trainer,
            self.sender,
            Chore("patrol", Patrol(gallery).step, 0.5, TRAINER_NICENESS),
            Chore("presence", Watch(self.database).look, 5),
            Chore("erasure", self._finish_erasures, 0.5),
            Chore("attempts", self._sweep_doors, 1),
            Chore("door faces", self._erase_door_faces, 5),
            Chore("faces", partial(erase_due, gallery), 600),
            Chore("keys", partial(revoke_expired, self.database), 5),
            Chore("pairing", partial(withdraw_lapsed_codes, self.database), 5),
            Chore(
                "retention",
                partial(forget_old_events, self.database, timedelta(days=settings.audit_days)),
                60,
            ),
        ]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        for chore in self._chores:
            chore.start()
        try:
            yield
        finally:
            for lane in self.lanes.values():
                lane.close()
            for chore in self._chores:
                chore.stop()
            self.database.close()

    @property
    def has_idle_core(self) -> bool:
        """Beside the one job that asks."""
        return self.settings.threads > 1 and sum(lane.jobs for lane in self.lanes.values()) == 1

    async def look_up(self, query: Callable[[], T]) -> T:
        """A request's first read. It has a deadline, as a database that hangs breaks no connection."""
        if not self.database.is_remote:
            return query()  # which takes less time than handing it to a thread
        try:  # shielded, so that a query that is stuck keeps its place in the lane
            return await asyncio.wait_for(asyncio.shield(self.lanes["keys"].run(query)), LOOK_UP_SECONDS)
        except TimeoutError:
            raise unavailable() from None

    def _sweep_doors(self) -> None:
        self.attempts.sweep()
        self.visits.sweep()
        self.judge.sweep()

    def _erase_door_faces(self) -> None:
        if denials.erase_overdue(self.database) | captures.end_abandoned(self.database):
            self.judge.note_faces_deleted()

    def _finish_erasures(self) -> None:
        self.gallery.live.latest()  # an idle replica, too, drops erased templates from memory
        scrub(self.database)

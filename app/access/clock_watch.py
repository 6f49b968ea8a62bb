"""Watching the server's clock, which may be set forward or back."""

from datetime import timedelta

import structlog

from app import metrics
from app.store import audit, clock, subjects
from app.store.audit import Actor
from app.store.database import Database

log = structlog.get_logger(__name__)


def watch_clock(database: Database) -> None:
    """Note the time, and the expiries that it has reached, so that setting it back undoes none."""
    with database.lock("clock"), database.write(durable=False) as connection:
        if jump := clock.tick(connection):
            way, days = "forward" if jump > timedelta(0) else "back", abs(jump) / timedelta(days=1)
            audit.note(connection, Actor(), "clock_jump", outcome=way, reason=f"{days:.1f} days")
            log.warning(
                f"the clock is {days:.1f} days {way} from when a server last ran; check that it is right"
            )
            metrics.CLOCK_JUMPS.inc()
        subjects.mark_lapsed(connection)

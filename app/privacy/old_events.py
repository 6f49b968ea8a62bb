"""Deleting the events that have been kept for long enough."""

from datetime import timedelta

from app.access.clock_watch import watch_clock
from app.store import audit
from app.store.database import Database


def forget_old_events(database: Database, age: timedelta) -> bool:
    """Delete some of the events that are older than `age`. True if there may be more."""
    watch_clock(database)
    with database.write(durable=False) as connection:
        return audit.forget_some(connection, age) > 0

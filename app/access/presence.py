"""Whether each door's kiosk is there, going by its heartbeats."""

from datetime import timedelta
from uuid import UUID

from app.store import audit, clock, doors
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record, now

SILENCE = timedelta(seconds=90)  # after which a door is offline
LONGEST_BLINK = timedelta(seconds=30)  # between two looks, if the watch is to count as unbroken


def heartbeat(database: Database, door_id: UUID) -> None:
    with database.write(durable=False) as connection:
        if not doors.get(connection, door_id, lock=True).online:
            audit.note(connection, Actor(), "door_online", door_id=door_id)
        doors.change(connection, door_id, last_heartbeat=now(), online=True)


class Watch:
    """Blames no door for a silence in which the server or the database was away, or the clock jumped."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unbroken_since = self._last_look = now()

    def look(self) -> None:
        with self._database.connect() as connection:
            silent = list(filter(_has_fallen_silent, doors.states(connection)))
        if not clock.time_left(self._last_look, LONGEST_BLINK):
            self._unbroken_since = now()
        self._last_look = now()
        if not clock.time_left(self._unbroken_since, SILENCE):
            for door in silent:
                self._mark_offline(door.id)

    def _mark_offline(self, door_id: UUID) -> None:
        with self._database.write(durable=False) as connection:
            if _has_fallen_silent(doors.get(connection, door_id, lock=True)):  # another replica watches too
                doors.change(connection, door_id, online=False)
                audit.note(connection, Actor(), "door_offline", door_id=door_id)


def _has_fallen_silent(door: Record) -> bool:
    return door.online and not clock.time_left(door.last_heartbeat, SILENCE)

"""A short pause for a door that has denied several attempts in a row."""

import math
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from app.store import audit, clock, doors
from app.store.audit import Actor
from app.store.tables import Record, now

RUN = timedelta(minutes=1)  # denials further apart than this are not in a row


@dataclass(frozen=True)
class Cooldown:
    after: int
    seconds: float

    def seconds_left(self, door: Record) -> int:
        if door.denials < self.after:
            return 0
        return math.ceil(clock.time_left(door.denied_at, timedelta(seconds=self.seconds)).total_seconds())

    def count(self, connection: Connection, door: Record, granted: bool) -> None:
        """One more decision at a door whose row is locked. Those made during a pause do not lengthen it."""
        if self.seconds_left(door):
            return
        if granted:
            doors.change(connection, door.id, denials=0)
            return
        continues = 0 < door.denials < self.after and clock.time_left(door.denied_at, RUN)
        denials = door.denials + 1 if continues else 1
        doors.change(connection, door.id, denials=denials, denied_at=now())
        if denials == self.after and self.seconds:
            reason = f"For {self.seconds:g} seconds, after {denials} denials in a row"
            audit.note(connection, Actor(), "door_paused", door_id=door.id, reason=reason)

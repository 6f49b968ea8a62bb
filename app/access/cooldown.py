"""A short pause for a door that has denied several attempts in a row."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from app.store import clock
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

    def counted(self, door: Record, granted: bool) -> dict[str, Any]:
        """The door's count after one more decision."""
        if self.seconds_left(door):
            return {"denials": door.denials}
        if granted:
            return {"denials": 0}
        continues = 0 < door.denials < self.after and clock.time_left(door.denied_at, RUN)
        return {"denials": door.denials + 1 if continues else 1, "denied_at": now()}

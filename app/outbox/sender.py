"""Watching the outbox. Each receiver is served on a thread of its own, so that none waits for another."""

import threading
import time

import structlog
from sqlalchemy import Connection

from app.background import Chore
from app.outbox.receivers import is_broker
from app.outbox.turn import Turn, doors_to_announce, is_free, needs_every_door
from app.problems import Problem
from app.store import receivers
from app.store.database import Database
from app.store.tables import Record

POLL_SECONDS = 0.25
STOP_SECONDS = 2

log = structlog.get_logger(__name__)


class Sender(Chore):
    def __init__(self, database: Database) -> None:
        super().__init__("outbox", self._start_turns, POLL_SECONDS)
        self._database = database
        self._turns: list[threading.Thread] = []

    def stop(self) -> None:
        """A message that is still under way after a moment is left for the next turn."""
        super().stop()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in self._turns:
            thread.join(max(0, deadline - time.monotonic()))

    def _start_turns(self) -> None:
        self._turns = [thread for thread in self._turns if thread.is_alive()]
        for receiver in self._due():
            if turn := Turn.take(self._database, receiver.id, self._stopped):
                thread = threading.Thread(target=_run, args=(turn,), name="receiver", daemon=True)
                thread.start()
                self._turns.append(thread)

    def _due(self) -> list[Record]:
        with self._database.connect() as connection:
            free = filter(is_free, receivers.flagged(connection))
            return [receiver for receiver in free if receiver.is_behind or _lacks_doors(connection, receiver)]


def _lacks_doors(connection: Connection, receiver: Record) -> bool:
    if not is_broker(receiver):
        return False
    return needs_every_door(receiver) or receiver.announced != doors_to_announce(connection)


def _run(turn: Turn) -> None:
    """A turn that breaks off is taken up again when its lease has run out."""
    try:
        turn.run()
    except Problem as problem:
        log.warning("sending put off", code=problem.code)
    except Exception:
        log.exception("sending failed")

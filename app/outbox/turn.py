"""One replica's turn at sending to one receiver."""

import threading
from collections.abc import Callable
from datetime import timedelta
from typing import Any, Self
from uuid import UUID, uuid4

import structlog
from sqlalchemy import Connection

from app.outbox import messages
from app.outbox.messages import Message, Undelivered
from app.outbox.receivers import target_of
from app.outbox.topics import ANNOUNCE_EVERY, BrokerSession
from app.store import audit, clock, doors, outbox, receivers
from app.store.database import Database
from app.store.tables import Record, now

# A turn that shows no life for so long is taken over. It outlasts one message and the skew of clocks.
LEASE = timedelta(seconds=30)
LONGEST_REST_SECONDS = 60

log = structlog.get_logger(__name__)


class _Over(Exception):
    """The turn must end early: the receiver was changed or taken over, or the server is stopping."""


def is_free(receiver: Record) -> bool:
    """Whether nobody is sending to it, and it has rested since its last failure."""
    if receiver.turn:
        return not clock.time_left(receiver.tried_at, LEASE)
    if not receiver.failures:
        return True
    rest = timedelta(seconds=min(2 ** (receiver.failures - 1), LONGEST_REST_SECONDS))
    return not clock.time_left(receiver.tried_at, rest)


def doors_to_announce(connection: Connection) -> dict[str, dict[str, Any]]:
    """The doors as brokers should know them."""
    return {str(door.id): {"name": door.name, "online": door.online} for door in doors.states(connection)}


def needs_every_door(broker: Record) -> bool:
    return not (broker.announced_at and clock.time_left(broker.announced_at, ANNOUNCE_EVERY))


class Turn:
    """A lease in the receiver's row, so that a slow receiver ties up no connection to the database."""

    def __init__(self, database: Database, receiver: Record, stopping: threading.Event) -> None:
        self._id = uuid4()
        self._database = database
        self._receiver = receiver
        self._stopping = stopping

    @classmethod
    def take(cls, database: Database, receiver_id: UUID, stopping: threading.Event) -> Self | None:
        with database.write(durable=False) as connection:
            receiver = receivers.hold(connection, receiver_id)
            if not (receiver and is_free(receiver)):
                return None
            turn = cls(database, receiver, stopping)
            receivers.change(connection, receiver_id, turn=turn._id, tried_at=now())
            return turn

    def run(self) -> None:
        """Send all that waits, oldest first. A failure ends the turn, so that the order is kept."""
        try:
            with target_of(self._receiver).connect() as session:
                self._renew()
                if isinstance(session, BrokerSession):
                    self._announce(session)
                while self._send_next(session.send):
                    self._renew(failures=0, error=None, delivered_at=now())
        except _Over:
            self._note(turn=None)
        except Undelivered as error:
            log.warning("a receiver failed", receiver_id=str(self._receiver.id), cause=str(error))
            self._note(turn=None, failures=self._receiver.failures + 1, error=str(error))
        else:
            self._note(turn=None, failures=0, error=None)

    def _send_next(self, send: Callable[[Message], None]) -> bool:
        with self._database.read() as connection:
            waiting = outbox.first(connection, self._receiver.id)
            if waiting is None:
                return False
            event = audit.get(connection, waiting.event_id)
        send(messages.about(event, waiting.event_type, self._receiver))
        with self._database.write(durable=False) as connection:
            outbox.remove(connection, self._receiver.id, event.id)
        return True

    def _announce(self, session: BrokerSession) -> None:
        with self._database.connect() as connection:
            present = doors_to_announce(connection)
        known, is_whole = self._receiver.announced or {}, needs_every_door(self._receiver)
        for door_id in known.keys() - present.keys():
            session.withdraw(door_id)
            self._renew()
        for door_id, door in present.items():
            if is_whole or known.get(door_id) != door:
                session.announce(door_id, **door)
                self._renew()
        self._renew(announced=present, **{"announced_at": now()} if is_whole else {})

    def _renew(self, **progress: Any) -> None:
        target = self._receiver.target
        if not self._note(**progress) or self._receiver.target != target or self._stopping.is_set():
            raise _Over

    def _note(self, **values: Any) -> bool:
        """Write to the receiver's row and read it afresh, if this turn still has it."""
        with self._database.write(durable=False) as connection:
            receiver = receivers.change_in_turn(
                connection, self._receiver.id, self._id, tried_at=now(), **values
            )
        self._receiver = receiver or self._receiver
        return receiver is not None

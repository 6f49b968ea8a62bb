"""What a receiver is told of an event."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4, uuid5

from pydantic_core import to_jsonable_python

from app.access.reasons import explain
from app.store.tables import Record, now

PATIENCE_SECONDS = 10  # for a receiver to take one message


class Undelivered(Exception):
    """Says why, in words for an admin. They never hold an address, which may hold a secret."""


@dataclass(frozen=True)
class Message:
    id: str  # the same at every try, so that a receiver can tell a repeat
    event_type: str
    at: datetime
    data: dict[str, Any]


def about(event: Record, event_type: str, receiver: Record) -> Message:
    """Names are read at each try, so nobody's is sent after their erasure."""
    data = {
        "door_id": event.door_id,
        "door_name": event.door_name,
        "attempt_id": event.target_id,
        "subject_id": event.subject_id,
        "remote": event.action == "open_door",
        "reason": event.reason if event_type == "denied" else None,
        "explanation": None if event_type == "granted" else explain(event),
    }
    if receiver.names:
        data |= {"subject": event.subject, "display_name": event.display_name}
    # With the time, because a site that is restored into a new database numbers its events anew.
    unique = uuid5(receiver.id, f"{event.id} {event.at}")
    return Message(f"msg_{unique.hex}", event_type, event.at, to_jsonable_python(data))


def for_testing() -> Message:
    return Message(f"msg_{uuid4().hex}", "test", now(), {})

"""What each receiver has yet to be sent.

A row is written in the transaction of its event, and deleted once the receiver has taken the message.
Remembering the last id sent would not do: on PostgreSQL, a lower id can commit later.
"""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import Connection, delete, insert, select

from app import metrics
from app.store.tables import Record, outbox, receivers
from kiosk.answers import EventType

_TYPES: dict[tuple[str, str | None], EventType] = {  # by an event's action and outcome
    ("attempt", "granted"): "granted",
    ("open_door", "granted"): "granted",
    ("attempt", "denied"): "denied",
    ("lock", "failed"): "lock_failed",
    ("door_paused", None): "paused",
    ("door_offline", None): "offline",
    ("door_online", None): "online",
}
_WISHES = select(receivers.c.id, receivers.c.events)


def add(connection: Connection, event: Record) -> None:
    """For every receiver that wants this event."""
    if not (event_type := _TYPES.get((event.action, event.outcome))):
        return
    metrics.DOOR_EVENTS.add(event.door_id, event_type)
    if wanting := [receiver.id for receiver in connection.execute(_WISHES) if event_type in receiver.events]:
        rows = [{"receiver_id": id, "event_id": event.id, "event_type": event_type} for id in wanting]
        connection.execute(insert(outbox), rows)


def first(connection: Connection, receiver_id: UUID) -> Record | None:
    query = select(outbox).filter_by(receiver_id=receiver_id).order_by(outbox.c.event_id).limit(1)
    return connection.execute(query).first()


def remove(connection: Connection, receiver_id: UUID, event_id: int) -> None:
    connection.execute(delete(outbox).filter_by(receiver_id=receiver_id, event_id=event_id))


def keep_only(connection: Connection, receiver_id: UUID, event_types: Collection[str]) -> None:
    unwanted = outbox.c.event_type.not_in(event_types)
    connection.execute(delete(outbox).filter_by(receiver_id=receiver_id).where(unwanted))

"""The webhooks and MQTT brokers that events are sent to."""

from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from app.problems import Problem
from app.store.tables import Record, outbox, receivers, tombstones

_OWN = outbox.c.receiver_id == receivers.c.id
_OLDEST_FIRST = select(receivers).order_by(receivers.c.created_at, receivers.c.id)
_WITH_COUNT = _OLDEST_FIRST.add_columns(select(func.count()).where(_OWN).scalar_subquery().label("waiting"))
_WITH_FLAG = _OLDEST_FIRST.add_columns(exists().where(_OWN).label("is_behind"))


def create(connection: Connection, **values: Any) -> Record:
    return connection.execute(insert(receivers).returning(receivers), {"id": uuid4(), **values}).one()


def get(connection: Connection, receiver_id: UUID) -> Record:
    """With the number of messages that are `waiting`."""
    if receiver := connection.execute(_WITH_COUNT.where(receivers.c.id == receiver_id)).first():
        return receiver
    raise Problem(404, "receiver_not_found", "There is no such receiver. It may have been removed.")


def hold(connection: Connection, receiver_id: UUID) -> Record | None:
    """The receiver, which nobody else can change until the transaction ends."""
    return connection.execute(select(receivers).filter_by(id=receiver_id).with_for_update()).first()


def counted(connection: Connection) -> list[Record]:
    """All, as `get` has them."""
    return list(connection.execute(_WITH_COUNT))


def flagged(connection: Connection) -> list[Record]:
    """All, each saying whether it `is_behind`. This stays quick however many messages wait."""
    return list(connection.execute(_WITH_FLAG))


def change(connection: Connection, receiver_id: UUID, **values: Any) -> None:
    connection.execute(update(receivers).where(receivers.c.id == receiver_id).values(values))


def change_in_turn(connection: Connection, receiver_id: UUID, turn: UUID, /, **values: Any) -> Record | None:
    """None if that turn is no longer the receiver's."""
    query = update(receivers).filter_by(id=receiver_id, turn=turn).values(values).returning(receivers)
    return connection.execute(query).first()


def remove(connection: Connection, receiver_id: UUID) -> None:
    connection.execute(delete(outbox).filter_by(receiver_id=receiver_id))
    connection.execute(delete(receivers).filter_by(id=receiver_id))
    connection.execute(insert(tombstones).values(id=receiver_id, kind="receiver"))

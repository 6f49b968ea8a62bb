"""Adding, changing, trying and removing receivers."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field, TypeAdapter
from sqlalchemy import Connection

from app.outbox import messages
from app.outbox.broker import Broker
from app.outbox.messages import Undelivered
from app.outbox.webhook import Webhook
from app.problems import Problem
from app.store import audit, changes, outbox, receivers
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record
from kiosk.names import folded

MAX_RECEIVERS = 20
_PLACE = ("url", "topic", "discovery")  # where a broker holds what it was told of the doors

Target = Annotated[Webhook | Broker, Field(discriminator="kind")]
_read_target: Callable[[object], Target] = TypeAdapter[Target](Target).validate_python


def target_of(receiver: Record) -> Target:
    if receiver.target is None:
        raise Undelivered("Its stored settings are damaged. Give its address again.")
    return _read_target(receiver.target)


def is_broker(receiver: Record) -> bool:
    return receiver.target is not None and receiver.target["kind"] == "mqtt"


def create(database: Database, actor: Actor, fields: Mapping[str, Any]) -> Record:
    """It is sent what happens from now on."""
    with database.lock("receivers"), database.write() as connection:
        if len(others := receivers.flagged(connection)) >= MAX_RECEIVERS:
            raise Problem(409, "too_many_receivers", f"A site has at most {MAX_RECEIVERS} receivers.")
        fields = _checked(fields, None, others)
        receiver = receivers.create(connection, **fields)
        _record(connection, actor, "create_receiver", receiver.id, changes.of_endpoint(None, fields))
        return receivers.get(connection, receiver.id)


def update(database: Database, actor: Actor, receiver_id: UUID, fields: Mapping[str, Any]) -> Record:
    """What waits is tried again at once, unless it is no longer wanted."""
    with database.lock("receivers"), database.write() as connection:
        before = receivers.get(connection, receiver_id)
        others = [other for other in receivers.flagged(connection) if other.id != receiver_id]
        fields = _checked(fields, before, others)
        receivers.change(connection, receiver_id, **fields, failures=0, announced_at=None)
        outbox.keep_only(connection, receiver_id, fields.get("events", before.events))
        if changed := changes.of_endpoint(before, fields):
            _record(connection, actor, "update_receiver", receiver_id, changed)
        after = receivers.get(connection, receiver_id)
    if is_broker(before) and any(before.target[name] != after.target.get(name) for name in _PLACE):
        _withdraw_doors(before)
    return after


def remove(database: Database, actor: Actor, receiver_id: UUID) -> None:
    """What waits for it is dropped."""
    with database.lock("receivers"), database.write() as connection:
        receiver = receivers.get(connection, receiver_id)
        receivers.remove(connection, receiver_id)
        _record(
            connection, actor, "remove_receiver", receiver_id, changes.of_endpoint(receiver, {"name": None})
        )
    _withdraw_doors(receiver)


def send_test(database: Database, receiver_id: UUID) -> str | None:
    """Send one message now, ahead of any that wait. Gives the reason if that fails."""
    with database.connect() as connection:
        receiver = receivers.get(connection, receiver_id)
    try:
        with target_of(receiver).connect() as session:
            session.send(messages.for_testing())
    except Undelivered as error:
        return str(error)
    return None


def _checked(fields: Mapping[str, Any], before: Record | None, others: list[Record]) -> dict[str, Any]:
    """What to store, with the secrets that were sent back as stars filled in."""
    if "name" in fields and any(folded(other.name) == folded(fields["name"]) for other in others):
        raise Problem(409, "name_taken", f"Another receiver is called {fields['name']}. Choose another name.")
    if "target" not in fields:
        return dict(fields)
    is_same_kind = before and before.target and before.target["kind"] == fields["target"]["kind"]
    stored: Any = target_of(before) if before and is_same_kind else None
    return {**fields, "target": _read_target(fields["target"]).with_secrets_of(stored).model_dump()}


def _record(connection: Connection, actor: Actor, action: str, id: UUID, changed: changes.Changes) -> None:
    audit.record(connection, actor, action, target_id=id, changes=changed)


def _withdraw_doors(receiver: Record) -> None:
    """So that Home Assistant forgets them. A broker that is gone must not keep a receiver from going too."""
    if is_broker(receiver) and receiver.announced:
        with suppress(Undelivered), Broker(**receiver.target).connect() as session:
            for door_id in receiver.announced:
                session.withdraw(door_id)

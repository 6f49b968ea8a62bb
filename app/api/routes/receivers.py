"""The webhooks and MQTT brokers that are told what happens at doors."""

from datetime import datetime
from typing import Annotated, get_args
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field

from app.api.fields import Body, Name, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import Page
from app.outbox import receivers
from app.outbox.receivers import Target
from app.store import receivers as stored
from app.store.tables import Record
from kiosk.answers import EventType

EVENT_TYPES: list[EventType] = list(get_args(EventType))

EventTypes = Annotated[
    list[EventType],
    Field(min_length=1),
    AfterValidator(lambda given: [name for name in EVENT_TYPES if name in given]),
]

router = guarded_router("receivers")


class _Wishes(Body):
    events: EventTypes = EVENT_TYPES
    names: bool = Field(False, description="Send people's labels and display names, and not only their ids")


class NewReceiver(_Wishes):
    name: Name
    target: Target


class ReceiverChanges(_Wishes):
    """What is left out stays as it is."""

    name: Name = ""
    target: Target | None = None


class Receiver(View):
    id: UUID
    name: str
    target: Target | None = Field(description="Null if what was stored is damaged")
    events: list[EventType]
    names: bool
    waiting: int = Field(description="Messages that it has not taken yet")
    delivered_at: datetime | None = Field(description="When it last took one")
    error: str | None = Field(description="Why the last try failed, if it did")


class Delivery(BaseModel):
    delivered: bool
    detail: str | None


@router.post("/receivers", status_code=201)
@allow("admin")
def create_receiver(call: Call, new: NewReceiver) -> Receiver:
    """It is sent what happens from now on. Secrets are hidden and kept as a lock's are.

    | Type | Sent when |
    |---|---|
    | `granted` | Somebody was granted entry, or an admin opened the door. The lock may still fail |
    | `denied` | Somebody was denied |
    | `lock_failed` | The lock did not open after a grant. It has that grant's `attempt_id` |
    | `paused` | The door paused after several denials in a row |
    | `offline` | Its kiosk has sent no heartbeat for 90 seconds in which the server was up |
    | `online` | Its heartbeats began, or came back |

    A message has `door_id`, `door_name`, `attempt_id`, `subject_id`, `remote` (an admin opened the door), a
    denial's `reason`, and an `explanation` in words. With `names` it also has `subject` and `display_name`.
    What does not apply is null. In a denial, the person may be the owner of a badge that somebody else used.

    **A webhook** gets a POST of `{"type": "door.denied", "timestamp": "...", "data": {...}}`, signed to the
    Standard Webhooks specification. Any 2xx means that it was taken. Redirects are not followed.

    **A broker** must speak MQTT 5. Messages have QoS 1. The server subscribes to nothing.

    | Topic | Holds | Retained |
    |---|---|---|
    | `rdlrr/DOOR_ID/event` | JSON with `event_type`, `id`, `timestamp` and the fields above | No |
    | `rdlrr/DOOR_ID/status` | `online` or `offline`, repeated every minute | Yes |
    | `rdlrr/test` | A test message | No |
    | `homeassistant/event/rdlrr/DOOR_ID/config` | Discovery of Access | Yes |
    | `homeassistant/binary_sensor/rdlrr/DOOR_ID/config` | Discovery of Kiosk | Yes |

    Kiosk is unavailable once the server has been silent for three minutes. Removing a door removes its
    device. Removing the receiver removes them all, if the broker can be reached.

    **Delivery.** A receiver has ten seconds to take a message. One that fails is tried again after a second,
    and then less often, down to once a minute. Later ones wait behind it, for as long as their events are
    kept. A message comes twice if its answer was lost, with the same id, which a webhook finds in the header
    `webhook-id`. One replica sends at a time. If it dies, another takes over within 30 seconds.
    """
    return _shown(receivers.create(call.site.database, call.caller, new.model_dump()))


@router.get("/receivers")
@allow("admin")
def list_receivers(call: Call) -> Page[Receiver]:
    """Oldest first, and all on one page."""
    with call.site.database.connect() as connection:
        return Page(items=list(map(_shown, stored.counted(connection))), next=None)


@router.patch("/receivers/{receiver_id}")
@allow("admin", lane="receivers")
def update_receiver(call: Call, receiver_id: UUID, changes: ReceiverChanges) -> Receiver:
    """Messages that wait are tried again at once. Those of a type that it no longer wants are dropped."""
    given = changes.model_fields_set if changes.target else changes.model_fields_set - {"target"}
    fields = changes.model_dump(include=given)
    return _shown(receivers.update(call.site.database, call.caller, receiver_id, fields))


@router.delete("/receivers/{receiver_id}", status_code=204)
@allow("admin", lane="receivers")
def remove_receiver(call: Call, receiver_id: UUID) -> None:
    """Messages that wait for it are dropped."""
    receivers.remove(call.site.database, call.caller, receiver_id)


@router.post("/receivers/{receiver_id}/test")
@allow("admin", lane="receivers")
def test_receiver(call: Call, receiver_id: UUID) -> Delivery:
    """Send it one message of the type `test`, now."""
    failure = receivers.send_test(call.site.database, receiver_id)
    return Delivery(delivered=failure is None, detail=failure)


def _shown(receiver: Record) -> Receiver:
    shown = Receiver.model_validate(receiver)
    shown.target = shown.target and shown.target.hidden()
    return shown

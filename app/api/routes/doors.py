"""Fitting doors, opening one remotely, and pairing a kiosk."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

import segno
from pydantic import BaseModel, Field

from app.access import doors
from app.access.locks import Lock, read_lock
from app.access.opening import Opening
from app.access.rules import Hours
from app.api.fields import Body, Name, Names, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import BY_AGE, After, Limit, Page
from app.api.routes.keys import OwnDoor
from app.problems import Problem
from app.store import doors as stored
from app.store.audit import Actor
from app.store.tables import Record

router = guarded_router("doors")
OwnHours = Annotated[list[Hours], Field(min_length=1, max_length=50)]


class DoorChanges(Body):
    """What is left out stays as it is."""

    name: Name = ""
    lock: Lock | None = None
    groups: Names = Field([], description="Of people; with none, it admits everyone enrolled")
    hours: Annotated[list[Hours], Field(max_length=50)] = Field([], description="With none, it always admits")
    group_hours: Annotated[dict[Name, OwnHours], Field(max_length=100)] = Field(
        {}, description="For those of its groups that have their own hours, in place of `hours`"
    )
    challenge: bool = Field(True, description="Ask for head turns, which a held-up photo can't make")
    badge: bool = Field(False, description="Ask for a badge as well as the face")
    pin: bool = Field(False, description="Let people who have a PIN in by badge and PIN, with no face")
    keep_faces_days: int = Field(0, ge=0, le=30, description="Keep the faces of its denials for so long")


class NewDoor(DoorChanges):
    name: Name


class LockKind(BaseModel):
    """All that a viewer is told of a lock."""

    kind: str


class Door(View):
    id: UUID
    name: str
    lock: Lock | LockKind | None = Field(union_mode="left_to_right")
    groups: list[str]
    hours: list[Hours]
    group_hours: dict[str, list[Hours]]
    challenge: bool
    badge: bool
    pin: bool
    keep_faces_days: int
    picture_check: bool = Field(
        False, description="Whether the server has the weights that tell a picture from a person"
    )
    last_heartbeat: datetime | None


class Pairing(BaseModel):
    code: str
    url: str
    qr: str = Field(description="The URL as a QR code, in an SVG data URI")
    expires_at: datetime


class Paired(BaseModel):
    key: str
    door: OwnDoor


@router.post("/doors", status_code=201, response_model=Door)
@allow("admin")
def create_door(call: Call, door: NewDoor) -> Any:
    """Answers show `********` for a lock's password, signing secret and headers' values.

    In its address they hide the password, and each parameter whose name holds auth, key, pass, pw, secret or
    token. To keep a secret in a change, send the stars back, with the same scheme, host and port.
    """
    doors.require_passable(door.challenge, call.site.gallery.input)
    door.lock = door.lock and door.lock.with_secrets_of(None)
    return _shown(call, doors.create(call.site.database, call.caller, door.model_dump()))


@router.get("/doors", response_model=Page[Door])
@allow("admin", "viewer")
def list_doors(call: Call, limit: Limit = 100, after: After = None) -> Any:
    with call.site.database.connect() as connection:
        page = BY_AGE.page(stored.page(connection, limit + 1, BY_AGE.read(after)), limit)
    return page | {"items": [_shown(call, door) for door in page["items"]]}


@router.get("/doors/{door_id}", response_model=Door)
@allow("admin", "viewer")
def show_door(call: Call, door_id: UUID) -> Any:
    with call.site.database.connect() as connection:
        return _shown(call, stored.get(connection, door_id))


@router.patch("/doors/{door_id}", response_model=Door)
@allow("admin")
def update_door(call: Call, door_id: UUID, changes: DoorChanges) -> Any:
    if "challenge" in changes.model_fields_set:
        doors.require_passable(changes.challenge, call.site.gallery.input)
    if changes.lock:
        with call.site.database.connect() as connection:
            before = stored.get(connection, door_id).lock
        changes.lock = changes.lock.with_secrets_of(before and read_lock(before))
    fields = changes.model_dump(include=changes.model_fields_set)
    return _shown(call, doors.update(call.site.database, call.caller, door_id, fields))


@router.delete("/doors/{door_id}", status_code=204)
@allow("admin")
def remove_door(call: Call, door_id: UUID) -> None:
    """Its kiosks' keys are revoked."""
    doors.remove(call.site.database, call.caller, door_id)


@router.post("/doors/{door_id}/open")
@allow("admin")
async def open_door(call: Call, door_id: UUID) -> Opening:
    """Call its lock, as a grant does. Any 2xx is `opened`. No redirect is followed, and no proxy is used.

    A failed connection, a 429 or a 5xx is tried again for three seconds, with the same `webhook-id`. A call
    whose answer was lost is not, because it may have opened the lock.
    """
    door = await call.site.lanes["records"].run(doors.order_open, call.site.database, call.caller, door_id)
    return await fire_lock(call, door)


@router.post("/doors/{door_id}/pairing")
@allow("admin")
def offer_pairing(call: Call, door_id: UUID) -> Pairing:
    """A code that one kiosk can trade for a key to this door, within ten minutes. It replaces the last."""
    code, expires_at = doors.offer_pairing(call.site.database, call.caller, door_id)
    url = f"{call.base_url}kiosk#{code}"
    try:
        qr = segno.make_qr(url).svg_data_uri(scale=6, light="#fff")
    except segno.DataOverflowError:
        raise Problem(400, "invalid_request", "The Host header is too long for a QR code.") from None
    return Pairing(code=code, url=url, qr=qr, expires_at=expires_at)


@router.post("/pair", status_code=201)
@allow()
async def pair(call: Call) -> Paired:
    """Send the pairing code in place of a key: `Authorization: Bearer CODE`."""
    actor = Actor(request_id=call.state.request_id)
    paired = await call.site.lanes["records"].run(doors.pair, call.site.database, actor, call.bearer)
    if paired is None:
        call.count_failure()
        raise Problem(401, "invalid_code", "This pairing code is wrong, used or expired. Ask for a new one.")
    return Paired(key=paired[1], door=OwnDoor.model_validate(paired[0]))


async def fire_lock(
    call: Call, door: Record, subject_id: UUID | None = None, attempt_id: UUID | None = None
) -> Opening:
    """After the grant is on record. If the lock's answer can't be recorded too, the grant still stands."""
    site = call.site
    opening = await site.locks.open(door, subject_id, attempt_id)
    with suppress(Problem):
        await site.lanes["records"].run(
            doors.note_opening, site.database, call.caller, door.id, attempt_id, opening
        )
    return opening


def _shown(call: Call, door: Record) -> Door:
    shown = Door.model_validate(door)
    shown.picture_check = call.site.lookout.checks_pictures
    if door.lock:
        lock = read_lock(door.lock)
        shown.lock = lock.hidden() if call.caller.role == "admin" else LockKind(kind=lock.kind)
    return shown

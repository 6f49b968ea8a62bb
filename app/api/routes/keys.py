"""Keys, and what a key is told about itself."""

from datetime import datetime
from typing import Any, get_args
from uuid import UUID

from pydantic import BaseModel, Field

from app.access.keys import Role, issue, revoke
from app.api.fields import Body, Name, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import BY_AGE, After, Limit, Page
from app.store import doors, keys

router = guarded_router("keys")


class NewKey(Body):
    name: Name
    role: Role
    door_id: UUID | None = Field(None, description="For a kiosk key. Without it, the key gets a new door.")


class Key(View):
    id: UUID
    name: str
    role: Role
    door_id: UUID | None
    created_at: datetime
    revoked_at: datetime | None
    expires_at: datetime | None = Field(description="Only a key that the server printed has one")


class IssuedKey(Key):
    key: str = Field(description="Shown only this once")


class OwnDoor(View):
    """What a kiosk may know of its door."""

    id: UUID
    name: str
    challenge: bool
    badge: bool
    pin: bool


class Me(BaseModel):
    id: UUID
    name: str
    role: Role
    expires_at: datetime | None
    door: OwnDoor | None
    time_zone: str = Field(description="In which doors' hours are read")


@router.get("/me")
@allow(*get_args(Role))
def me(call: Call) -> Me:
    return describe_caller(call)


@router.post("/keys", status_code=201)
@allow("admin")
def create_key(call: Call, new: NewKey) -> IssuedKey:
    with call.site.database.write() as connection:
        key, secret = issue(connection, call.caller, new.name, new.role, new.door_id)
    return IssuedKey(**key._asdict(), key=secret)


@router.get("/keys", response_model=Page[Key])
@allow("admin", "viewer")
def list_keys(call: Call, limit: Limit = 100, after: After = None) -> Any:
    """Oldest first, revoked ones included."""
    with call.site.database.connect() as connection:
        return BY_AGE.page(keys.page(connection, limit + 1, BY_AGE.read(after)), limit)


@router.delete("/keys/{key_id}", status_code=204)
@allow("admin")
def revoke_key(call: Call, key_id: UUID) -> None:
    with call.site.database.write() as connection:
        revoke(connection, call.caller, key_id)


def describe_caller(call: Call) -> Me:
    caller, door = call.caller, None
    if caller.door_id:
        with call.site.database.connect() as connection:
            door = OwnDoor.model_validate(doors.get(connection, caller.door_id))
    time_zone = call.site.settings.time_zone.key
    return Me(
        id=caller.key_id,
        name=caller.name,
        role=caller.role,
        expires_at=caller.expires_at,
        door=door,
        time_zone=time_zone,
    )

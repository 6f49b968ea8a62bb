"""Listing, making, renaming and removing groups."""

from collections.abc import Sequence
from typing import Annotated, Any
from uuid import UUID

from fastapi import Query
from pydantic import BaseModel, Field

from app.access import groups
from app.api.fields import Body, Name
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Cursor, Limit, Page
from app.store import doors
from app.store import groups as stored
from app.store.tables import Record

router = guarded_router("groups")
_BY_NAME: Cursor[str] = Cursor(Name, lambda group: group.name)


class GroupChanges(Body):
    """What is left out stays as it is."""

    name: Name = ""
    reserved: bool = Field(False, description="Only an admin may put people in it")


class NewGroup(GroupChanges):
    name: Name


class Group(BaseModel):
    id: UUID
    name: str
    reserved: bool
    people: int
    doors: list[str] = Field(description="The names of the doors that list it")


@router.post("/groups", status_code=201)
@allow("admin")
def create_group(call: Call, group: NewGroup) -> Group:
    """Naming a new group for a person or a door creates it too."""
    return _shown(call, [groups.create(call.site.database, call.caller, group.name, group.reserved)])[0]


@router.get("/groups", response_model=Page[Group])
@allow("admin", "enroller", "viewer")
def list_groups(
    call: Call,
    limit: Limit = 100,
    after: After = None,
    near: Annotated[Name | None, Query(description="Only the group that this name most likely means")] = None,
) -> Any:
    """In the order of their names."""
    with call.site.database.connect() as connection:
        rows = (
            stored.near(connection, near)
            if near
            else stored.page(connection, limit + 1, _BY_NAME.read(after))
        )
    page = _BY_NAME.page(rows, limit)
    return page | {"items": _shown(call, page["items"])}


@router.patch("/groups/{group_id}")
@allow("admin")
def update_group(call: Call, group_id: UUID, changes: GroupChanges) -> Group:
    """Its people and its doors follow a new name."""
    fields = changes.model_dump(exclude_unset=True)
    return _shown(call, [groups.update(call.site.database, call.caller, group_id, fields)])[0]


@router.delete("/groups/{group_id}", status_code=204)
@allow("admin")
def remove_group(call: Call, group_id: UUID) -> None:
    """Its people leave it. It is refused while a door lists it."""
    groups.remove(call.site.database, call.caller, group_id)


def _shown(call: Call, rows: Sequence[Record]) -> list[Group]:
    with call.site.database.read() as connection:
        sizes = stored.sizes(connection, (group.name for group in rows))
        every_door = doors.page(connection)
    return [
        Group(
            **group._asdict(),
            people=sizes.get(group.name, 0),
            doors=[door.name for door in every_door if group.name in door.groups],
        )
        for group in rows
    ]

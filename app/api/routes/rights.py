"""Who can open a door, and why somebody can't. The answers come from the rules that the doors follow."""

from datetime import UTC, datetime
from typing import Annotated, Any
from uuid import UUID

from fastapi import Query
from pydantic import BaseModel, Field

from app.access import badges
from app.access.rules import SiteTime, Way, way_in
from app.api.fields import Time
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Limit, Page
from app.api.routes.subjects import CURSORS
from app.store import doors, subjects
from app.store.tables import Record, now

router = guarded_router("rights")

At = Annotated[
    Time | None,
    Query(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC), description="Else now"),
]


class Right(BaseModel):
    """Of one person at one door."""

    subject_id: UUID
    subject: str
    display_name: str | None
    door_id: UUID
    door_name: str
    by: Way | None = Field(description="How they can come in; null if they can't")
    reason: str | None = Field(description="Why they can't")


@router.get("/doors/{door_id}/rights", response_model=Page[Right])
@allow("admin", "viewer")
def list_admitted(call: Call, door_id: UUID, at: At = None, limit: Limit = 100, after: After = None) -> Any:
    """Who can open this door, in the order of their names."""
    cursor = CURSORS["name"]
    with call.site.database.read() as connection:
        door = doors.get(connection, door_id)
        time = SiteTime.read(connection, call.site.settings.time_zone, at or now())
        everybody = subjects.page(connection, subjects.Filter(), "name", after=cursor.read(after))
        carriers = badges.carriers(connection)
    rights = {person.id: _right(door, person, time, person.id in carriers) for person in everybody}
    page = cursor.page([person for person in everybody if rights[person.id].by], limit)
    return page | {"items": [rights[person.id] for person in page["items"]]}


@router.get("/subjects/{subject_id}/rights", response_model=Page[Right])
@allow("admin", "enroller", "viewer")
def list_rights(call: Call, subject_id: UUID, at: At = None) -> Any:
    """For every door, on one page: can this person open it, and if not, why?"""
    with call.site.database.read() as connection:
        person = subjects.get(connection, subject_id)
        time = SiteTime.read(connection, call.site.settings.time_zone, at or now())
        has_badge = person.id in badges.carriers(connection)
        rights = [_right(door, person, time, has_badge) for door in doors.page(connection)]
    return {"items": rights, "next": None}


def _right(door: Record, person: Record, time: SiteTime, has_badge: bool) -> Right:
    by, reason = way_in(door, person, time, has_badge)
    return Right(
        subject_id=person.id,
        subject=person.subject,
        display_name=person.display_name,
        door_id=door.id,
        door_name=door.name,
        by=by,
        reason=reason,
    )

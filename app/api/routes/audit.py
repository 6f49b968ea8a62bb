"""Reading the audit log, a page at a time or whole as CSV."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime, time, timedelta, tzinfo
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import Depends, Response
from pydantic import BaseModel, Field

from app.access.reasons import explain
from app.api.export import CSV, csv_file, local_time, record_export
from app.api.fields import Day, Line, Time, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Cursor, Limit, Page
from app.store import audit
from app.store.audit import Bookmark
from app.store.tables import Record

router = guarded_router("audit")
_Id = Annotated[int, Field(ge=0, lt=2**63)]
_NEWEST_FIRST: Cursor[tuple[datetime, int, datetime, int]] = Cursor(tuple[Time, _Id, Time, _Id], Bookmark.of)


@dataclass
class Filter:
    action: Line | None = None
    outcome: Line | None = None
    door_id: UUID | None = None
    subject_id: UUID | None = None
    key_id: UUID | None = None
    since: Time | None = None
    until: Time | None = None
    first_day: Day | None = None
    last_day: Day | None = None
    possible_matches: bool = False

    def for_caller(self, call: Call) -> dict[str, Any]:
        """With the days turned into times, and what the caller may read."""
        only, zone = asdict(self), call.site.settings.time_zone
        if first := only.pop("first_day"):
            only["since"] = max(filter(None, [self.since, datetime.combine(first, time.min, zone)]))
        if last := only.pop("last_day"):
            end = datetime.combine(last + timedelta(days=1), time.min, zone)
            only["until"] = min(filter(None, [self.until, end]))
        return only | {"for_admin": call.caller.role == "admin"}


class Change(BaseModel):
    old: Any
    new: Any


class Event(View):
    """Names are joined on reading, so those of erased people are null. So is what only admins read."""

    id: int
    at: datetime
    action: str
    key_id: UUID | None
    key_name: str | None
    subject_id: UUID | None
    subject: str | None
    display_name: str | None
    door_id: UUID | None
    door_name: str | None
    target_id: UUID | None = Field(description="The photo, key, receiver or attempt concerned")
    outcome: str | None
    reason: str | None
    score: float | None
    request_id: str | None
    target_name: str | None = Field(description="Of the key or receiver concerned")
    lock: Literal["opened", "failed", "none"] | None = Field(description="After a grant, once it is known")
    changes: dict[str, Change] | None = Field(description="By field. A person's texts are hidden")
    nearest_id: UUID | None = Field(None, description="Whom a denied face was most like. For admins")
    nearest_subject: str | None = None
    nearest_name: str | None = None
    nearest_score: float | None = None
    threshold: float | None = Field(None, description="The score that a denied face needed. For admins")
    covered: float | None = Field(None, description="The share of it that was hidden. For admins")
    has_face: bool | None = Field(None, description="Whether the door has kept it. For admins")


@router.get("/audit", response_model=Page[Event])
@allow("admin", "viewer")
def list_events(
    call: Call, only: Annotated[Filter, Depends()], limit: Limit = 100, after: After = None
) -> Any:
    """Newest first, and last of all any that a wrong clock dated in the future.

    `since` is included and `until` is not. Both days are included, and are those of the site's time zone.
    For an admin, `possible_matches` adds the denials that were nearest to `subject_id`.
    """
    bookmark = _NEWEST_FIRST.read(after)
    filters = only.for_caller(call)
    with call.site.database.connect() as connection:
        events = audit.page(connection, limit + 1, Bookmark(*bookmark) if bookmark else None, **filters)
    return _NEWEST_FIRST.page(events, limit)


@router.get("/audit.csv", response_class=Response, responses=CSV)
@allow("admin", "viewer")
def export_events(call: Call, only: Annotated[Filter, Depends()]) -> Response:
    """Safe to open in a spreadsheet. It adds the site's `local_time`, and the reason in words."""
    record_export(call, "export_events", subject_id=only.subject_id)
    zone = call.site.settings.time_zone

    def read(limit: int, last: Record | None) -> list[Record]:
        with call.site.database.connect() as connection:
            return audit.page(connection, limit, Bookmark.of(last) if last else None, **only.for_caller(call))

    header = [*Event.model_fields, "local_time", "explanation"]
    return csv_file("audit.csv", header, read, lambda event: _cells(event, zone))


def _cells(event: Record, zone: tzinfo) -> list[object]:
    cells = Event.model_validate(event).model_dump(mode="json")
    cells["changes"] = json.dumps(cells["changes"], ensure_ascii=False) if cells["changes"] else None
    return [*cells.values(), local_time(event.at, zone), explain(event)]

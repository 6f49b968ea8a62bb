"""First in and last seen, by person and day."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Annotated, Any
from uuid import UUID

from fastapi import Depends, Query, Response
from pydantic import Field

from app.api.export import CSV, csv_file, local_time, record_export
from app.api.fields import Day, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Cursor, Limit, Page
from app.problems import Problem
from app.store import attendance
from app.store.attendance import Days
from app.store.tables import Record, now

MAX_DAYS = 366

router = guarded_router("audit")
_BY_DAY: Cursor[tuple[date, str]] = Cursor(
    tuple[Day, Annotated[str, Field(pattern=r"^[^\x00]*$")]], lambda row: (row.day, row.folded)
)


@dataclass
class Filter:
    first_day: Day | None = None
    last_day: Day | None = None
    day_starts: Annotated[str, Query(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")] = "00:00"
    subject_id: UUID | None = None
    door_id: UUID | None = None

    def read_in(self, zone: tzinfo) -> dict[str, Any]:
        starts = time.fromisoformat(self.day_starts)
        today = (now().astimezone(zone) - timedelta(hours=starts.hour, minutes=starts.minute)).date()
        last = self.last_day or max(today, self.first_day or today)
        first = self.first_day or last
        if not 0 <= (last - first).days < MAX_DAYS:
            detail = f"Ask for 1 to {MAX_DAYS} days, with the first day no later than the last."
            raise Problem(422, "invalid_request", detail)
        return {
            "days": Days(first, last, starts, zone),
            "subject_id": self.subject_id,
            "door_id": self.door_id,
        }


class Attendance(View):
    day: date
    subject_id: UUID
    subject: str
    display_name: str | None
    first_in: datetime | None = Field(description="The first grant at which the lock did not fail")
    last_seen: datetime = Field(description="The last grant")


@router.get("/attendance", response_model=Page[Attendance])
@allow("admin", "viewer")
def list_attendance(
    call: Call, only: Annotated[Filter, Depends()], limit: Limit = 100, after: After = None
) -> Any:
    """The latest day first; today, unless days are given. They begin at `day_starts`, in the site's zone."""
    filters = only.read_in(call.site.settings.time_zone)
    with call.site.database.connect() as connection:
        return _BY_DAY.page(attendance.page(connection, limit + 1, _BY_DAY.read(after), **filters), limit)


@router.get("/attendance.csv", response_class=Response, responses=CSV)
@allow("admin", "viewer")
def export_attendance(call: Call, only: Annotated[Filter, Depends()]) -> Response:
    """Safe to open in a spreadsheet. Times are the site's local ones."""
    zone = call.site.settings.time_zone
    filters = only.read_in(zone)
    record_export(call, "export_attendance", subject_id=only.subject_id)

    def read(limit: int, last: Record | None) -> list[Record]:
        with call.site.database.connect() as connection:
            return attendance.page(connection, limit, (last.day, last.folded) if last else None, **filters)

    def cells(row: Record) -> list[object]:
        values = (value for _, value in Attendance.model_validate(row))
        return [local_time(value, zone) if isinstance(value, datetime) else value for value in values]

    return csv_file("attendance.csv", Attendance.model_fields, read, cells)

"""The site's holidays."""

from datetime import date
from typing import Any

from app.access import holidays
from app.api.fields import Body, Name, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Cursor, Limit, Page
from app.store import holidays as stored

router = guarded_router("holidays")
_BY_DAY: Cursor[date] = Cursor(date, lambda holiday: holiday.day)


class HolidayName(Body):
    name: Name = "Holiday"


class Holiday(View):
    day: date
    name: str


@router.get("/holidays", response_model=Page[Holiday])
@allow("admin", "enroller", "viewer")
def list_holidays(call: Call, limit: Limit = 100, after: After = None) -> Any:
    """The earliest first."""
    with call.site.database.connect() as connection:
        return _BY_DAY.page(stored.page(connection, limit + 1, _BY_DAY.read(after)), limit)


@router.put("/holidays/{day}")
@allow("admin")
def set_holiday(call: Call, day: date, holiday: HolidayName) -> Holiday:
    """On it, only the hours whose `days` include `hol` begin."""
    holidays.put(call.site.database, call.caller, day, holiday.name)
    return Holiday(day=day, name=holiday.name)


@router.delete("/holidays/{day}", status_code=204)
@allow("admin")
def remove_holiday(call: Call, day: date) -> None:
    holidays.remove(call.site.database, call.caller, day)

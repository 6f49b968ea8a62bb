"""Restoring holidays. The site keeps its own, and gets the archive's unless one would open a door."""

from sqlalchemy import Connection

from app.access.rules import DAYS, HOLIDAY
from app.backup.archive import Archive
from app.backup.stricter import minutes_by_day
from app.store import doors, holidays, tables


def restore_holidays(connection: Connection, archive: Archive) -> None:
    """Before the doors, so that it judges by the site's own."""
    schedules = [
        minutes_by_day(hours)
        for door in doors.page(connection)
        for hours in (door.hours, *door.group_hours.values())
    ]
    own = holidays.days(connection)
    for row in archive.rows(tables.holidays):
        weekday = DAYS[row["day"].weekday()]
        if row["day"] not in own and all(minutes[HOLIDAY] <= minutes[weekday] for minutes in schedules):
            holidays.add(connection, **row)

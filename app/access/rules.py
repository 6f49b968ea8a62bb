"""Who may come in, and when. Every route that recognises a person asks here, and nowhere else."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import Connection

from app.access import pins
from app.store import holidays
from app.store.tables import Record, now
from kiosk import consent
from kiosk.names import folded

Way = Literal["face", "pin"]
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun", "hol"]
DAYS: tuple[Day, ...] = get_args(Day)
HOLIDAY: Day = "hol"
DAY_MINUTES = 24 * 60
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"


@dataclass(frozen=True)
class SiteTime:
    """A moment by the site's clock and calendar."""

    local: datetime
    holidays: Collection[date]

    @classmethod
    def read(cls, connection: Connection, zone: tzinfo, moment: datetime) -> Self:
        return cls(moment.astimezone(zone), holidays.days(connection))

    def day(self, days_ago: int) -> Day:
        """A holiday is no day of the week."""
        day = self.local.date() - timedelta(days=days_ago)
        return HOLIDAY if day in self.holidays else DAYS[day.weekday()]


class Hours(BaseModel):
    """From `start` until just before `end`. Overnight hours belong to the day that they start."""

    model_config = ConfigDict(extra="forbid")

    days: Annotated[list[Day], Field(min_length=1, max_length=len(DAYS), description="`hol` is any holiday")]
    start: Annotated[str, Field(pattern=f"^{_CLOCK}$", examples=["08:00"])]
    end: Annotated[str, Field(pattern=f"^({_CLOCK}|24:00)$", examples=["18:00"])]

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.start == self.end:
            raise ValueError("start and end are the same; a whole day is 00:00 to 24:00")
        return self

    @property
    def minutes(self) -> range:
        """Counted from the midnight that begins the day."""
        start, end = (int(clock[:2]) * 60 + int(clock[3:]) for clock in (self.start, self.end))
        return range(start, end if start < end else end + DAY_MINUTES)

    def include(self, time: SiteTime) -> bool:
        minute = time.local.hour * 60 + time.local.minute
        return any(
            time.day(days_ago) in self.days and minute + days_ago * DAY_MINUTES in self.minutes
            for days_ago in (0, 1)
        )


def bar_on(person: Record | None, moment: datetime, by: Way = "face") -> str | None:
    """Why a recognised person matches nowhere, if there is a reason."""
    if person is None:
        return "erased"
    if by == "face" and consent.bars(person.consent):  # it is to their face that they said no
        return "no_consent"
    if person.suspended:
        return "suspended"
    if _has_expired(person, moment):
        return "expired"
    if person.starts_at and moment < person.starts_at:
        return "not_started"
    if by == "pin" and not person.pin:
        return "no_pin"
    if by == "pin" and person.wrong_pins >= pins.TRIES:
        return "pin_locked"
    return None


def bar_everywhere(person: Record, moment: datetime) -> str | None:
    """Why they can come in neither by face nor by PIN, if there is a reason."""
    by_face = bar_on(person, moment) or (None if person.images else "no_photo")
    return bar_on(person, moment, "pin") if by_face and person.pin else by_face


def bar_at(door: Record, person: Record | None, time: SiteTime, by: Way = "face") -> str | None:
    """Why this door does not admit them now, if there is a reason. It includes all that `bar_on` gives."""
    if (reason := bar_on(person, time.local, by)) or person is None:
        return reason
    if by == "pin" and not door.pin:
        return "face_required"
    if not (schedules := _schedules(door, person)):
        return "not_in_group"
    if _is_open(schedules, time):
        return None
    return "holiday" if _is_open(schedules, SiteTime(time.local, frozenset())) else "outside_hours"


def way_in(door: Record, person: Record, time: SiteTime, has_badge: bool) -> tuple[Way | None, str | None]:
    """How they could come in if they came to the door, or else why they could not."""
    reasons: dict[Way, str | None] = {}
    if person.images:
        reasons["face"] = bar_at(door, person, time) or (None if has_badge or not door.badge else "no_badge")
    if person.pin:
        reasons["pin"] = bar_at(door, person, time, "pin") or (None if has_badge else "no_badge")
    for way, reason in reasons.items():
        if reason is None:
            return way, None
    return None, (door.pin and reasons.get("pin")) or next(iter(reasons.values()), "no_photo")


def _has_expired(person: Record, moment: datetime) -> bool:
    """If the clock shows a time before an expiry that was seen to pass, it has been set back."""
    if person.expires_at is None:
        return False
    return bool(person.expires_at <= moment or (person.lapsed and now() < person.expires_at))


def _schedules(door: Record, person: Record) -> list[list[Any]]:
    """The hours of each way in which they belong to this door. A door that lists no group takes everybody."""
    if not door.groups:
        return [door.hours]
    theirs = group_keys(person.groups)
    return [door.group_hours.get(name, door.hours) for name in door.groups if folded(name) in theirs]


def _is_open(schedules: list[list[Any]], time: SiteTime) -> bool:
    return any(not hours or any(Hours(**period).include(time) for period in hours) for hours in schedules)


def group_keys(names: Iterable[str]) -> set[str]:
    """Groups are told apart as labels are."""
    return set(map(folded, names))

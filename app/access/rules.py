"""Who may come in, and when. Every route that recognises a person asks here, and nowhere else."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.store.subjects import fold
from app.store.tables import Record
from kiosk import consent

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"


class Hours(BaseModel):
    """From `start` until just before `end`. An `end` before the `start` is on the next day."""

    model_config = ConfigDict(extra="forbid")

    days: Annotated[list[Day], Field(min_length=1, max_length=7)]
    start: Annotated[str, Field(pattern=f"^{_CLOCK}$", examples=["08:00"])]
    end: Annotated[str, Field(pattern=f"^({_CLOCK}|24:00)$", examples=["18:00"])]

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.start == self.end:
            raise ValueError("start and end are the same; a whole day is 00:00 to 24:00")
        return self

    def include(self, moment: datetime) -> bool:
        clock = f"{moment:%H:%M}"
        today, yesterday = DAYS[moment.weekday()] in self.days, DAYS[moment.weekday() - 1] in self.days
        if self.start < self.end:
            return today and self.start <= clock < self.end
        return (today and clock >= self.start) or (yesterday and clock < self.end)


def bar_on(person: Record | None, moment: datetime) -> str | None:
    """Why a recognised person matches nowhere, if there is a reason."""
    if person is None:
        return "erased"
    if consent.bars(person.consent):
        return "no_consent"
    if person.suspended:
        return "suspended"
    if person.expires_at and person.expires_at <= moment:
        return "expired"
    if person.starts_at and moment < person.starts_at:
        return "not_started"
    return None


def bar_at(door: Record, person: Record | None, local_time: datetime) -> str | None:
    """Why this door does not admit them now, if there is a reason. It includes all that `bar_on` gives."""
    if (reason := bar_on(person, local_time)) or person is None:
        return reason
    if door.groups and group_keys(door.groups).isdisjoint(group_keys(person.groups)):
        return "not_in_group"
    if door.hours and not any(Hours(**hours).include(local_time) for hours in door.hours):
        return "outside_hours"
    return None


def group_keys(names: Iterable[str]) -> set[str]:
    """Groups are told apart as labels are."""
    return set(map(fold, names))

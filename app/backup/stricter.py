"""A restore lets nobody in whom the site keeps out now. For each setting, which of two values is stricter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

from app.access.authority import admin_limits
from app.access.rules import DAYS, Hours, group_keys
from app.backup.archive import Row
from kiosk import consent

Rule = Callable[[Any, Any], Any]  # from the archive's value and the site's
_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
_DAY_MINUTES = 24 * 60


@dataclass(frozen=True)
class Kept:
    """The settings of one person or door that are not as the archive has them."""

    name: str
    values: dict[str, Any]


def of_person(archived: Row, present: Row) -> tuple[Row, Kept]:
    row, kept = _merge(PERSON, archived, present)
    if (limits := admin_limits(archived) | admin_limits(present)) != admin_limits(row):
        row["admin_limits"] = sorted(limits)  # or an enroller could loosen what an admin set
    return row, Kept(row["subject"], kept)


def of_door(archived: Row, present: Row) -> tuple[Row, Kept]:
    row, kept = _merge(DOOR, archived, present)
    return row, Kept(row["name"], kept)


def _merge(rules: Mapping[str, Rule], archived: Row, present: Row) -> tuple[Row, Row]:
    differing = (name for name in rules if archived[name] != present[name])
    stricter = {name: rules[name](archived[name], present[name]) for name in differing}
    kept = {name: value for name, value in stricter.items() if value != archived[name]}
    return archived | kept, kept


def _shared_groups(archived: list[str], present: list[str]) -> list[str]:
    return [name for name in archived if group_keys([name]) <= group_keys(present)]


def _refusal(archived: str | None, present: str | None) -> str | None:
    return present if consent.bars(present) else archived


def _door_list(overlap: Rule) -> Rule:
    """To a door an empty list means no limit. It can't be given "nothing", so then it stays as it is."""

    def stricter(archived: list[Any], present: list[Any]) -> Any:
        return (overlap(archived, present) or present) if archived and present else archived or present

    return stricter


def _shared_hours(archived: list[Row], present: list[Row]) -> list[Row]:
    then, now = _minutes(archived), _minutes(present)
    if then <= now or now <= then:
        return archived if then <= now else present
    shared = then & now
    days: dict[tuple[int, int], list[str]] = {}
    for number, day in enumerate(DAYS):
        admits = (number * _DAY_MINUTES + minute in shared for minute in range(_DAY_MINUTES))
        edges = [minute for minute, (a, b) in enumerate(pairwise([False, *admits, False])) if a != b]
        for period in zip(edges[::2], edges[1::2], strict=True):
            days.setdefault(period, []).append(day)
    return [{"days": on, "start": _clock(start), "end": _clock(end)} for (start, end), on in days.items()]


def _minutes(hours: list[Row]) -> set[int]:
    """Those of the week in which a door admits."""
    periods = [Hours(**period) for period in hours]
    week = {minute: _MONDAY + timedelta(minutes=minute) for minute in range(len(DAYS) * _DAY_MINUTES)}
    return {minute for minute, moment in week.items() if any(period.include(moment) for period in periods)}


def _clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


# A rule is asked only about values that differ.
PERSON: dict[str, Rule] = {
    "suspended": max,
    "consent": _refusal,
    "starts_at": lambda *both: max(filter(None, both)),
    "expires_at": lambda *both: min(filter(None, both)),
    "groups": _shared_groups,
}
DOOR: dict[str, Rule] = {
    "challenge": max,
    "badge": max,
    "groups": _door_list(_shared_groups),
    "hours": _door_list(_shared_hours),
    "lock": lambda _, present: present,  # the archive's may since have been fitted to another door
}

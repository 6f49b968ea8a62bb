"""A restore lets nobody in whom the site keeps out now. For each setting, which of two values is stricter."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from app.access.authority import admin_limits
from app.access.badges import among
from app.access.rules import DAY_MINUTES, DAYS, Day, Hours, group_keys
from app.backup.archive import Row
from kiosk import consent

Rule = Callable[[Any, Any], Any]  # from the archive's value and the site's


@dataclass(frozen=True)
class Kept:
    """The settings of one person or door that are not as the archive has them."""

    name: str
    values: dict[str, Any]


def of_person(archived: Row, present: Row) -> tuple[Row, Kept]:
    row, kept = _merge(PERSON, archived, present)
    row |= _badges(archived, present)
    if row["badges"] != archived["badges"]:
        kept["badges"] = row["badges"]
    row["lapsed"] = archived["lapsed"] or present["lapsed"]  # then the earlier expiry has passed too
    row |= _staff_list_memory(archived, present)
    if (limits := admin_limits(archived) | admin_limits(present)) != admin_limits(row):
        row["admin_limits"] = sorted(limits)  # or an enroller could loosen what an admin set
    return row, Kept(row["subject"], kept)


def of_door(archived: Row, present: Row) -> tuple[Row, Kept]:
    row, kept = _merge(DOOR, archived, present)
    row["group_hours"] = _group_hours(row["groups"], archived, present)
    if row["group_hours"] != archived["group_hours"]:
        kept["group_hours"] = row["group_hours"]
    return row, Kept(row["name"], kept)


def _merge(rules: Mapping[str, Rule], archived: Row, present: Row) -> tuple[Row, Row]:
    differing = (name for name in rules if archived[name] != present[name])
    stricter = {name: rules[name](archived[name], present[name]) for name in differing}
    kept = {name: value for name, value in stricter.items() if value != archived[name]}
    return archived | kept, kept


def _badges(archived: Row, present: Row) -> Row:
    """The cards that they carry now, as an old one may be in other hands. None that either side removed."""
    removed = [*archived["removed_badges"], *present["removed_badges"]]
    kept = [number for number in present["badges"] or archived["badges"] if not among(number, removed)]
    gone = [number for number in [*removed, *archived["badges"]] if not among(number, kept)]
    return {"badges": kept, "removed_badges": list(dict.fromkeys(gone))}


def _staff_list_memory(archived: Row, present: Row) -> Row:
    """So that a list which was old before the restore is old after it, and undoes no change by hand."""
    listed = (row for row in (archived, present) if row["listed_at"])
    latest = max(listed, key=lambda row: row["listed_at"], default=archived)
    by_hand = (archived["changed_by_hand"] or {}) | (present["changed_by_hand"] or {})
    return {
        "list_name": latest["list_name"],
        "listed_at": latest["listed_at"],
        "changed_by_hand": by_hand or None,
    }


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
    """Day by day, and not by the clock alone, so that they are the stricter whichever days are holidays."""
    then, now = minutes_by_day(archived), minutes_by_day(present)
    shared = {day: then[day] & now[day] for day in DAYS}
    if shared in (then, now):
        return archived if shared == then else present
    days: dict[tuple[int, int], list[str]] = {}
    for day, minutes in shared.items():
        for period in _periods(minutes):
            days.setdefault(period, []).append(day)
    return [{"days": on, "start": _clock(start), "end": _clock(end)} for (start, end), on in days.items()]


def _group_hours(groups: list[str], archived: Row, present: Row) -> Row:
    """A group that has its own hours on one side has the door's on the other."""
    stricter = _door_list(_shared_hours)
    return {
        name: stricter(*(door["group_hours"].get(name, door["hours"]) for door in (archived, present)))
        for name in groups
        if name in archived["group_hours"] | present["group_hours"]
    }


def minutes_by_day(hours: list[Row]) -> dict[Day, set[int]]:
    periods = [Hours(**period) for period in hours]
    return {day: {minute for p in periods if day in p.days for minute in p.minutes} for day in DAYS}


def _periods(minutes: set[int]) -> Iterator[tuple[int, int]]:
    edges = sorted(minutes ^ {minute + 1 for minute in minutes})
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if end > DAY_MINUTES and end - start >= DAY_MINUTES:  # too long to be written as one
            yield from ((start, DAY_MINUTES), (DAY_MINUTES - 1, end))
        else:
            yield start, end


def _clock(minute: int) -> str:
    hours, minutes = divmod(minute if minute <= DAY_MINUTES else minute - DAY_MINUTES, 60)
    return f"{hours:02}:{minutes:02}"


# A rule is asked only about values that differ.
PERSON: dict[str, Rule] = {
    "suspended": max,
    "consent": _refusal,
    "starts_at": lambda *both: max(filter(None, both)),
    "expires_at": lambda *both: min(filter(None, both)),
    "groups": _shared_groups,
    "pin": lambda archived, present: archived and present,  # the archive's may since have become known
    "wrong_pins": max,
}
DOOR: dict[str, Rule] = {
    "challenge": max,
    "badge": max,
    "pin": min,
    "keep_faces_days": min,
    "groups": _door_list(_shared_groups),
    "hours": _door_list(_shared_hours),
    "lock": lambda _, present: present,  # the archive's may since have been fitted to another door
}

"""What an event keeps of a change: each field's old and new value, less what the log must not hold."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from app.store.tables import Record
from kiosk import consent

HIDDEN = "(hidden)"

Changes = dict[str, dict[str, Any]]


def of_person(before: Record | None, fields: Mapping[str, Any]) -> Changes:
    """Events outlive an erasure, so they keep no name or other text. Of consent they keep what it means."""
    return _between(before, fields, _without_text)


def of_endpoint(before: Record | None, fields: Mapping[str, Any]) -> Changes:
    """Of a door's lock or a receiver's target they keep the kind alone: its address may be a secret."""
    return _between(before, fields, _without_address)


def of_retention(before: Record | None, fields: Mapping[str, Any]) -> Changes:
    given = {name: days for name, days in fields.items() if before or days}
    return verbatim(before, given)


def verbatim(before: Record | None, fields: Mapping[str, Any]) -> Changes:
    """For what holds nothing to hide: a group, a holiday, or a key's role and expiry."""
    return _between(before, fields, lambda _, value: value)


def masked(badges: Iterable[str]) -> list[str]:
    """Enough to tell one of a person's cards from another, but not whose it was."""
    return [f"…{number[-2:]}" if len(number) > 3 else HIDDEN for number in badges]


def _without_address(name: str, value: Any) -> Any:
    return value["kind"] if name in ("lock", "target") and value else value


def _without_text(name: str, value: Any) -> Any:
    if name == "badges" and value:
        return masked(value)
    if not isinstance(value, str):
        return value
    if name == "consent":
        return "refused" if consent.bars(value) else "given"
    return HIDDEN


def _between(before: Record | None, fields: Mapping[str, Any], kept: Callable[[str, Any], Any]) -> Changes:
    pairs = {name: (getattr(before, name) if before else None, new) for name, new in fields.items()}
    return {
        name: to_jsonable_python({"old": kept(name, old), "new": kept(name, new)})
        for name, (old, new) in pairs.items()
        if old != new and (before or new not in ([], {}))
    }

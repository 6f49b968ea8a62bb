"""A list gives back nothing that has been taken away: by hand, or by a newer list."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from app.access.authority import loosens
from app.access.badges import among
from app.store.tables import Record
from kiosk import consent

_DATES = {"starts_at": "start", "expires_at": "expiry"}


@dataclass
class Allowed:
    """What a list may set for a known person."""

    fields: dict[str, Any]
    reasons: list[str] = field(default_factory=list)  # for what it may not
    behind: set[str] = field(default_factory=set)  # the fields in which it has yet to follow a change by hand


def allowed(
    person: Record, listed: Mapping[str, Any], group_id: Callable[[str], str | None], *, is_old: bool
) -> Allowed:
    result = Allowed(dict(listed))
    by_hand = person.changed_by_hand or {}
    if consent.bars(person.consent) and "consent" in listed:
        del result.fields["consent"]
        if not consent.bars(listed["consent"]):
            result.reasons.append("Their consent record says no, and a list does not replace that.")
    for name, word in _DATES.items():
        if name in by_hand and name in listed and loosens(person, name, listed[name]):
            result.fields[name] = getattr(person, name)
            result.behind.add(name)
            result.reasons.append(f"Their {word} was set by hand, and a list does not give them more time.")
    if "groups" in listed:
        touched = [
            name
            for name in (*listed["groups"], *person.groups)
            if group_id(name) in by_hand.get("groups", ())
        ]
        _keep_groups_set_by_hand(result, person, touched)
    if lost := [badge for badge in listed.get("badges", ()) if among(badge, person.removed_badges)]:
        del result.fields["badges"]  # or it would take away the badge that replaced the lost one
        result.reasons.append(
            f"Badge {', '.join(lost)} was taken from them, so their badges stay as they are."
        )
    if is_old:
        _only_take_away(result, person)
    return result


def _keep_groups_set_by_hand(result: Allowed, person: Record, touched: Collection[str]) -> None:
    """While the list still has the group that they were moved from, they keep the one they were moved to."""
    if taken := [name for name in touched if name not in person.groups]:
        listed = [name for name in result.fields["groups"] if name not in taken]
        result.fields["groups"] = list(dict.fromkeys([*listed, *(n for n in touched if n not in taken)]))
        result.behind.add("groups")
        result.reasons.append(
            f"They were taken out of {', '.join(taken)} by hand, and a list does not undo that."
        )


def _only_take_away(result: Allowed, person: Record) -> None:
    fields, before = result.fields, dict(result.fields)
    for name in _DATES.keys() & fields.keys():
        if loosens(person, name, fields[name]):
            del fields[name]
    if "groups" in fields:
        fields["groups"] = [name for name in fields["groups"] if name in person.groups]
    if not all(among(badge, person.badges) for badge in fields.get("badges", ())):
        del fields["badges"]
    if fields != before:
        result.reasons.append("A newer list gives them less, so this one gives them nothing more.")
    fields.pop("display_name", None)
    if not consent.bars(fields.get("consent")):
        fields.pop("consent", None)

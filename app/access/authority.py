"""Who may change whose access. An enroller may shut anybody out, but undoes no bar of an admin."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from app.access import badges, groups
from app.access.rules import bar_on, group_keys
from app.problems import Problem
from app.store import groups as stored_groups
from app.store import subjects
from app.store.audit import Actor
from app.store.tables import Record, now
from kiosk import consent
from kiosk.names import folded

_LOOSENINGS = {
    "starts_at": "bring forward a start that an admin set",
    "expires_at": "put off an expiry that an admin set",
    "groups": "give a group to somebody from whom an admin has taken one",
    "badges": "give back a badge to somebody from whom an admin has taken one",
}


@dataclass(frozen=True)
class Authority:
    is_admin: bool
    by_hand: bool = True  # rather than by a staff list

    def resolve(
        self, connection: Connection, actor: Actor, person: Record | None, fields: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The fields with each group under its own name. Refuses a group or badge that is not to be had."""
        badges.require_free(connection, person, fields.get("badges", ()))
        if "groups" not in fields:
            return dict(fields)
        wanted = groups.named(connection, actor, fields["groups"])
        self.approve_groups(person, wanted)
        return {**fields, "groups": [group.name for group in wanted]}

    def approve(self, person: Record | None, changes: Mapping[str, Any]) -> dict[str, Any]:
        """What to store for these changes to a person, who is None if they are new."""
        limits = admin_limits(person._asdict()) if person else set()
        if changes.get("pin"):
            self._require_admin("give somebody a PIN")
        if not consent.is_understood(changes.get("consent") or ""):
            detail = 'The server can\'t tell what this consent record means. Begin it with "yes," or "no,".'
            raise Problem(422, "unclear_consent", detail)
        if person:
            self._check(person, changes, limits)
        if self.is_admin:
            dates = changes.keys() & {"starts_at", "expires_at"}
            limits = (limits - dates) | {name for name in dates if changes[name]}
            if person and group_keys(person.groups) - group_keys(changes.get("groups", person.groups)):
                limits.add("groups")
        stored = dict(changes)
        if "pin" in changes:
            stored["wrong_pins"] = 0
        if person and "expires_at" in changes and loosens(person, "expires_at", changes["expires_at"]):
            stored["lapsed"] = False
        if person and "badges" in changes:
            stored["removed_badges"] = badges.removed(person, changes["badges"])
            if self.is_admin and any(not badges.among(old, changes["badges"]) for old in person.badges):
                limits.add("badges")
        return stored | {"admin_limits": sorted(limits)}

    def approve_first_photo(self, connection: Connection, person: Record) -> None:
        """Nothing shows that it is of them, and whoever it is of gets all their rights."""
        for name in person.groups:
            if stored_groups.called(connection, name).reserved:
                self._require_admin(f"add the first photo of somebody in {name}, which is reserved")

    def approve_groups(self, person: Record | None, wanted: Iterable[Record]) -> None:
        for group in wanted:
            if group.reserved and not (person and group.name in person.groups):
                self._require_admin(f"put somebody in {group.name}, which is reserved")

    def trace(self, connection: Connection, person: Record, changes: Mapping[str, Any]) -> dict[str, Any]:
        """What to store so that no staff list undoes a change by hand.

        That is the dates that were made stricter, and the ids of the groups that were given or taken.
        """
        if not self.by_hand:
            return {}
        traces = dict(person.changed_by_hand or {})
        for name in changes.keys() & {"starts_at", "expires_at"}:
            traces[name] = True
            if loosens(person, name, changes[name]):
                del traces[name]
        if moved := set(person.groups) ^ set(changes.get("groups", person.groups)):
            ids = {str(stored_groups.called(connection, name).id) for name in moved}
            traces["groups"] = sorted(ids.union(traces.get("groups", ())))
        return {"changed_by_hand": traces or None}

    def approve_lookalikes(self, others: Iterable[Record]) -> None:
        """Photos that could pass for somebody who is shut out would let them in under another name."""
        for other in others:
            if not self.is_admin and bar_on(other, now()):
                name = subjects.identity(other)
                detail = f"A photo looks like {name}, who has no access. Ask an admin to enrol it."
                raise Problem(409, "already_enrolled", detail, subject=other.subject, subject_id=other.id)

    def _check(self, person: Record, changes: Mapping[str, Any], limits: set[str]) -> None:
        if folded(changes.get("subject", person.subject)) != person.folded:
            self._require_admin("change somebody's ID")  # a staff list gives groups and badges by it
        if person.suspended and changes.get("suspended") is False:
            self._require_admin("lift a suspension")
        if "consent" in changes and consent.bars(person.consent) and not consent.bars(changes["consent"]):
            self._require_admin("record consent for somebody who has refused it")
            if not consent.is_clear_yes(changes["consent"] or ""):
                detail = 'Their record says no. Only a clear yes replaces it, such as "signed" and the date.'
                raise Problem(422, "no_consent", detail)
        for name in sorted(limits & changes.keys()):
            if loosens(person, name, changes[name]):
                self._require_admin(_LOOSENINGS[name])

    def _require_admin(self, what: str) -> None:
        if not self.is_admin:
            raise Problem(403, "forbidden", f"Only an admin may {what}.")


def admin_limits(person: Mapping[str, Any]) -> set[str]:
    """The details that only an admin may loosen. If it is not known who set an expiry, an admin did."""
    if person.get("admin_limits") is None:
        return {"expires_at"} if person["expires_at"] else set()
    return set(person["admin_limits"])


def loosens(person: Record, name: str, new: Any) -> bool:
    old = getattr(person, name)
    if name == "badges":
        return any(badges.among(number, person.removed_badges) for number in new)
    if name == "groups":
        return not group_keys(new) <= group_keys(old)
    return old is not None and (new is None or (new < old if name == "starts_at" else new > old))

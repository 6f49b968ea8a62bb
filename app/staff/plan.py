"""What a staff list would change. The preview shows this plan, and the import carries it out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any, Literal
from uuid import UUID

from pydantic_core import to_json
from sqlalchemy import Connection

from app.access import badges
from app.access.authority import Authority
from app.lazy import cached_property
from app.problems import Problem
from app.staff.entries import Entry
from app.staff.held_back import allowed
from app.staff.photos import PhotoFolder
from app.store import erased, groups, staff_lists, subjects
from app.store.tables import Record, now
from kiosk import consent
from kiosk.errors import BadInput
from kiosk.names import folded, nearest
from kiosk.terminal import headcount

USUAL_SHARE = 0.1  # of a list's people, who leave at once
USUAL_FEW = 5  # who may leave a small list, if they are no more than half of it

NoteCode = Literal["no_consent", "inactive", "erased", "held_back", "missing_photo", "refused"]


@dataclass(frozen=True)
class StaffList:
    """A list, and what its user asks of it."""

    name: str
    entries: Sequence[Entry]
    folder: PhotoFolder
    saved_at: datetime | None  # None for one that is to count as the newest
    bring_back: Collection[str]
    sync: bool
    max_leavers: int | None

    @cached_property
    def digest(self) -> str:
        """Of what it says, in whatever file and order."""
        rows = sorted(to_json(entry) for entry in self.entries)
        return sha256(b"\n".join([self.name.encode(), *rows])).hexdigest()


@dataclass(frozen=True)
class Note:
    code: NoteCode
    detail: str


@dataclass
class Step:
    """What becomes of one person. A newcomer is enrolled with photos, or added with none."""

    subject: str
    display_name: str | None
    subject_id: UUID | None
    action: Literal["enroll", "add", "update", "keep", "skip", "suspend"]
    fields: dict[str, Any] = field(default_factory=dict)  # those that change
    before: dict[str, Any] = field(default_factory=dict)
    photos: list[str] = field(default_factory=list)  # for the caller to send
    notes: list[Note] = field(default_factory=list)

    def note(self, code: NoteCode, detail: str) -> None:
        self.notes.append(Note(code, detail))


@dataclass(frozen=True)
class NewGroup:
    name: str
    nearest: str | None


@dataclass(frozen=True)
class Plan:
    steps: list[Step]  # for everybody on the list
    leavers: list[Step]
    new_groups: list[NewGroup]
    listed_at: datetime
    is_old: bool
    refusal: str | None  # why it must not be carried out
    caught_up: dict[UUID, set[str]]  # the changes by hand that the list now agrees with


class Planner:
    """Reads the site once, so that a long list costs no query for somebody who is unchanged."""

    def __init__(self, connection: Connection, authority: Authority, staff: StaffList) -> None:
        self._authority = authority
        self._staff = staff
        self._bring_back = set(map(folded, staff.bring_back))
        self._listed_at = (
            staff_lists.saved_at(connection, staff.digest, min(staff.saved_at, now()))
            if staff.saved_at
            else now()
        )
        self._people = {person.folded: person for person in subjects.page(connection, subjects.Filter())}
        self._groups = {group.folded: group for group in groups.page(connection)}
        self._was_erased = erased.label_test(connection)
        self._listed = [self._people.get(folded(entry.subject)) for entry in staff.entries]
        self._is_old = staff.saved_at is not None and any(
            person and person.list_name == staff.name and person.listed_at > self._listed_at
            for person in self._listed
        )
        self._caught_up: dict[UUID, set[str]] = {}

    def plan(self) -> Plan:
        steps = [
            self._for_known(entry, person) if person else self._for_newcomer(entry)
            for entry, person in zip(self._staff.entries, self._listed, strict=True)
        ]
        self._withhold_badges_in_use(steps)
        for step in steps:
            if step.action == "keep" and (step.fields or step.photos):
                step.action = "update"
        leavers = self._leavers(steps) if self._staff.sync else []
        refusal = self._too_many(steps, leavers) if self._staff.sync else None
        new_groups = self._new_groups(steps)
        return Plan(steps, leavers, new_groups, self._listed_at, self._is_old, refusal, self._caught_up)

    def _for_newcomer(self, entry: Entry) -> Step:
        step = Step(entry.subject, entry.details.get("display_name"), None, "skip")
        if consent.bars(entry.details.get("consent")) and not entry.has_no_photo:
            step.note("no_consent", "They have not consented.")
        elif entry.is_inactive:
            step.note("inactive", "They are not active.")
        elif folded(entry.subject) not in self._bring_back and self._was_erased(folded(entry.subject)):
            step.note("erased", "They were erased, and come back only if you ask.")
        elif self._is_old:
            step.note("held_back", "An old list enrols nobody.")
        elif self._is_approved(step, None, details := self._details(entry)):
            if entry.has_no_photo:
                step.action, step.fields = "add", details
            else:
                self._add_first_photos(step, entry, details)
        return step

    def _for_known(self, entry: Entry, person: Record) -> Step:
        step = Step(person.subject, person.display_name, person.id, "keep")
        may = allowed(person, self._details(entry), self._group_id, is_old=self._is_old)
        for reason in may.reasons:
            step.note("held_back", reason)
        if entry.is_inactive:
            may.fields["suspended"] = True
        elif person.suspended:
            step.note("held_back", "They are suspended, and a list does not lift that.")
        if person.changed_by_hand and not self._is_old:
            self._caught_up[person.id] = (person.changed_by_hand.keys() & entry.details.keys()) - may.behind

        # One at a time, so that one which is refused can't hold up another which ends access.
        for name, value in may.fields.items():
            present = getattr(person, name)
            if _meaning(value) == _meaning(present):
                continue
            if not self._is_approved(step, person, {name: value}):
                value = [each for each in present if each in value] if isinstance(value, list) else present
            if value != present:
                step.fields[name], step.before[name] = value, present

        if consent.bars(step.fields.get("consent")):
            step.note("no_consent", "They have not consented, so their face opens no door.")
        if "suspended" in step.fields:
            step.note("inactive", "They are not active, so they are suspended.")
        if not (
            entry.is_inactive or consent.bars(entry.details.get("consent")) or consent.bars(person.consent)
        ):
            self._add_new_photos(step, entry, person)
        return step

    def _add_first_photos(self, step: Step, entry: Entry, details: dict[str, Any]) -> None:
        step.photos, faults = self._photos(entry)
        for fault in faults:
            step.note("missing_photo", fault)
        if step.photos:
            step.action, step.fields = "enroll", details

    def _add_new_photos(self, step: Step, entry: Entry, person: Record) -> None:
        found, _ = self._photos(entry)  # a missing one is no news: it may have been cleared out since
        if person.images:
            sent = person.listed_files or ()
            step.photos = [name for name in found if self._staff.folder.mark(name) not in sent]
        elif person.folded in self._bring_back:
            step.photos = found
        elif found:
            step.note(
                "erased", "Their photos were erased, or they chose none. They get some only if you ask."
            )

    def _details(self, entry: Entry) -> dict[str, Any]:
        """With groups spelt as the site spells them."""
        if "groups" not in entry.details:
            return entry.details
        known = ((self._groups.get(folded(name)), name) for name in entry.details["groups"])
        return entry.details | {"groups": list(dict.fromkeys(g.name if g else name for g, name in known))}

    def _group_id(self, name: str) -> str | None:
        return str(group.id) if (group := self._groups.get(folded(name))) else None

    def _is_approved(self, step: Step, person: Record | None, fields: dict[str, Any]) -> bool:
        try:
            named = (self._groups.get(folded(name)) for name in fields.get("groups", ()))
            self._authority.approve_groups(person, filter(None, named))
            self._authority.approve(person, fields)
        except Problem as problem:
            step.note("refused", problem.detail)
            return False
        return True

    def _photos(self, entry: Entry) -> tuple[list[str], list[str]]:
        """The files that were found, and what is wrong with the others."""
        if not (entry.photos or entry.has_no_photo):
            found = self._staff.folder.named_after(entry.subject)
            return found, [] if found else [f"The photo folder has no photo called {entry.subject}."]
        found, faults = [], []
        for cell in entry.photos:
            try:
                found.append(self._staff.folder.find(cell))
            except BadInput as error:
                faults.append(str(error))
        return found, faults

    def _withhold_badges_in_use(self, steps: list[Step]) -> None:
        """A badge passes from one person to another only if the list takes it from the first."""
        planned = {step.subject_id: step.fields["badges"] for step in steps if "badges" in step.fields}
        holders = {
            folded(badge): person
            for person in self._people.values()
            for badge in person.badges
            if person.id not in planned or folded(badge) in map(folded, planned[person.id])
        }
        for step in steps:
            for badge in list(step.fields.get("badges", ())):
                if (holder := holders.get(folded(badge))) and holder.id != step.subject_id:
                    step.note("refused", badges.taken(badge, holder).detail)
                    step.fields["badges"] = [other for other in step.fields["badges"] if other != badge]
            if "badges" in step.before and step.fields["badges"] == step.before["badges"]:
                del step.fields["badges"], step.before["badges"]

    def _leavers(self, steps: list[Step]) -> list[Step]:
        listed = {step.subject_id for step in steps}
        return [
            Step(person.subject, person.display_name, person.id, "suspend", {"suspended": True})
            for person in self._people.values()
            if person.list_name == self._staff.name and person.id not in listed and not person.suspended
        ]

    def _too_many(self, steps: list[Step], leavers: list[Step]) -> str | None:
        active = len(leavers) + sum(not person.suspended for person in self._listed if person)
        leaving = len(leavers) + sum("suspended" in step.fields for step in steps)
        usual = max(int(USUAL_SHARE * active), min(USUAL_FEW, active // 2), 1)
        limit = usual if self._staff.max_leavers is None else self._staff.max_leavers
        if leaving <= limit:
            return None
        return (
            f"This list would suspend {leaving:,} of {headcount(active)}, and the limit is"
            f" {limit:,}. Check that it is the right list, and whole."
        )

    def _new_groups(self, steps: list[Step]) -> list[NewGroup]:
        named = {folded(name): name for step in steps for name in step.fields.get("groups", ())}
        existing = [group.name for group in self._groups.values()]
        return [
            NewGroup(name, nearest(name, existing)) for key, name in named.items() if key not in self._groups
        ]


def _meaning(value: object) -> object:
    """Neither the order nor the spelling of groups and badges matters."""
    return set(map(folded, value)) if isinstance(value, list) else value

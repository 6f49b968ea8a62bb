"""Carrying out a staff list's plan, as far as that needs no photos."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import starmap
from typing import Any, TypeVar
from uuid import UUID

from app.access.authority import Authority
from app.gallery.gallery import Gallery
from app.gallery.people import amend, create
from app.problems import Problem
from app.staff.photos import file_mark
from app.staff.plan import Plan, Planner, StaffList, Step
from app.store import audit, staff_lists, subjects
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import now
from kiosk.names import folded

T = TypeVar("T")

CHANGES_AT_ONCE = 50  # in a transaction, so that doors hardly wait for the database
MARKS_AT_ONCE = 2000


def preview(database: Database, authority: Authority, staff: StaffList) -> Plan:
    with database.read() as connection:
        return Planner(connection, authority, staff).plan()


def carry_out(
    gallery: Gallery, actor: Actor, authority: Authority, staff: StaffList, agreed: Collection[UUID] | None
) -> Plan:
    """`agreed` are the leavers whom the user saw. If this is cut short, running it again finishes it."""
    with gallery.exclusive():
        plan = preview(gallery.database, authority, staff)
        if plan.refusal:
            raise Problem(409, "too_many_leavers", plan.refusal)
        if agreed is not None and not {step.subject_id for step in plan.leavers} <= set(agreed):
            detail = "The list would now suspend somebody who was not in the preview. Look at it again."
            raise Problem(409, "plan_changed", detail)
        _remember(gallery.database, actor, staff, plan)
        for batch in _batches(list(_changes(plan)), CHANGES_AT_ONCE):
            with gallery.database.write() as connection:
                for subject_id, fields in batch:
                    amend(connection, actor, authority, subjects.get(connection, subject_id), fields)
        for newcomers in _batches([step for step in plan.steps if step.action == "add"], CHANGES_AT_ONCE):
            with gallery.change() as connection:
                for step in newcomers:
                    person = create(connection, actor, authority, {"subject": step.subject, **step.fields})
                    step.subject_id = person.id
                staff_lists.mark(connection, _ids(newcomers), staff.name, plan.listed_at)
    return plan


def note_photos(
    database: Database, subject_id: UUID, list_name: str, listed_at: datetime, sizes: Mapping[str, int]
) -> None:
    """These files, by name, have been enrolled from a list, and need not be sent again."""
    with database.write() as connection:
        staff_lists.mark(connection, [subject_id], folded(list_name), min(listed_at, now()))
        staff_lists.add_files(connection, subject_id, starmap(file_mark, sizes.items()))


def _remember(database: Database, actor: Actor, staff: StaffList, plan: Plan) -> None:
    with database.write() as connection:
        if plan.leavers or any(step.fields for step in plan.steps):
            audit.record(connection, actor, "import_list", reason=staff.name)
        if staff.saved_at is None:
            staff_lists.put_before(connection, plan.listed_at)
        staff_lists.remember(connection, staff.digest, plan.listed_at)
        for subject_id, names in plan.caught_up.items():
            if names:
                by_hand = subjects.get(connection, subject_id).changed_by_hand
                rest = {name: value for name, value in by_hand.items() if name not in names}
                subjects.change(connection, subject_id, {"changed_by_hand": rest or None})
    for batch in _batches(_ids([*plan.steps, *plan.leavers]), MARKS_AT_ONCE):
        with database.write() as connection:
            staff_lists.mark(connection, batch, staff.name, plan.listed_at)


def _changes(plan: Plan) -> Iterator[tuple[UUID, dict[str, Any]]]:
    """A badge that passes from one person to another is first taken from the one."""
    steps: dict[UUID, Step] = {
        step.subject_id: step for step in (*plan.leavers, *plan.steps) if step.subject_id and step.fields
    }
    wanted_by = {folded(badge): who for who, step in steps.items() for badge in step.fields.get("badges", ())}
    for who, step in steps.items():
        held = step.before.get("badges", [])
        if (kept := [badge for badge in held if wanted_by.get(folded(badge), who) == who]) != held:
            yield who, {"badges": kept}
    for who, step in steps.items():
        yield who, step.fields


def _ids(steps: Sequence[Step]) -> list[UUID]:
    return [step.subject_id for step in steps if step.subject_id]


def _batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))

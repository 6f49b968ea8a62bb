"""Badges: the numbers of the cards that a person carries. Each belongs to one person."""

from collections.abc import Iterable
from uuid import UUID

from sqlalchemy import Connection

from app.problems import Problem
from app.store import subjects
from app.store.tables import Record
from kiosk.names import folded

REMEMBERED = 50  # of a person's removed badges


def holder(connection: Connection, number: str) -> Record | None:
    """Whose badge this is. Somebody who has none can use their label, unless that was a badge they lost."""
    if holders := subjects.with_badge(connection, number):
        return holders[0] if len(holders) == 1 else None
    person = subjects.by_label(connection, number)
    return person if person and _uses_label(person) else None


def carriers(connection: Connection) -> set[UUID]:
    """Everybody whom `holder` would give for some number."""
    everybody = subjects.page(connection, subjects.Filter())
    issued = {folded(number) for person in everybody for number in person.badges}
    return {p.id for p in everybody if p.badges or (_uses_label(p) and p.folded not in issued)}


def _uses_label(person: Record) -> bool:
    return not person.badges and not among(person.subject, person.removed_badges)


def among(number: str, numbers: Iterable[str]) -> bool:
    return folded(number) in map(folded, numbers)


def require_free(connection: Connection, person: Record | None, numbers: Iterable[str]) -> None:
    """Nobody has these badges but the person, who is None if they are new."""
    for number in numbers:
        for other in subjects.with_badge(connection, number):
            if person is None or other.id != person.id:
                raise taken(number, other)


def taken(number: str, holder: Record) -> Problem:
    detail = f"Badge {number} belongs to {subjects.name_of(holder)}. Remove it from them first."
    return Problem(409, "badge_taken", detail, subject=holder.subject, subject_id=holder.id)


def removed(person: Record, remaining: list[str]) -> list[str]:
    """The badges that they have had, and lack once they have only these."""
    earlier = [*person.removed_badges, *person.badges]
    return [number for number in earlier if not among(number, remaining)][-REMEMBERED:]

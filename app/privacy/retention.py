"""Erasing faces a set time after a person expires, withdraws consent or was last seen.

A countdown starts when the server learns of its cause, never earlier. So a mistyped year, a restore or
an upgrade leaves an admin the whole time in which to step in.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Literal, get_args
from uuid import UUID

import structlog
from sqlalchemy import Connection

from app.access.clock_watch import watch_clock
from app.gallery.gallery import Gallery
from app.gallery.people import erase_faces
from app.store import audit, changes, clock, retention, subjects
from app.store.audit import Actor
from app.store.database import Database
from app.store.retention import Countdown
from app.store.tables import Record, now
from kiosk import consent

Cause = Literal["expired", "no_consent", "unseen"]
CAUSES: tuple[Cause, ...] = get_args(Cause)

NOTICE = timedelta(days=1)  # before new rules erase anybody, so that an admin can see whom they would
BATCH = 20  # people erased in one transaction, which doors may have to wait for

log = structlog.get_logger(__name__)


@dataclass(frozen=True)
class Due:
    subject_id: UUID
    subject: str
    display_name: str | None
    cause: Cause
    since: datetime
    erase_at: datetime | None


@dataclass(frozen=True)
class Outlook:
    days: dict[Cause, int | None]
    clock_in_doubt: bool
    next: list[Due]  # the soonest first
    still_held: list[Due]  # barred by expiry or lack of consent, and yet with faces


def outlook(database: Database) -> Outlook:
    with database.read() as connection:
        rules, people = retention.rules(connection), retention.with_faces(connection)
        countdowns = _countdowns(people, retention.running(connection))
        in_doubt = _clock_in_doubt(connection, rules)
    upcoming, held = [], []
    for person in people:
        own = [
            Due(person.id, person.subject, person.display_name, cause, since, _erase_at(rules, cause, since))
            for cause in CAUSES
            if (since := countdowns.get((person.id, cause)))
        ]
        soonest = min((due for due in own if due.erase_at), key=_order, default=None)
        upcoming += [soonest] if soonest else []
        if barred := next((due for due in own if due.cause != "unseen"), None):
            held.append(replace(barred, erase_at=soonest.erase_at if soonest else None))
    return Outlook(_days(rules), in_doubt, sorted(upcoming, key=_order), sorted(held, key=_order))


def change_rules(database: Database, actor: Actor, days: Mapping[str, int | None], trust_clock: bool) -> None:
    """`days` goes by the names of the rules' columns."""
    watch_clock(database)
    with database.lock("people"), database.write() as connection:
        if changed := changes.of_retention(retention.rules(connection), days):
            retention.set_rules(connection, changed_at=now(), **days)
            audit.record(connection, actor, "update_retention", reason=" ".join(changed), changes=changed)
        if trust_clock and _clock_in_doubt(connection, retention.rules(connection)):
            retention.set_rules(connection, changed_at=now(), stretch=clock.stretch(connection))
            audit.record(connection, actor, "trust_clock")


def erase_due(gallery: Gallery) -> bool:
    """Bring the countdowns up to date, and erase some of the faces that are due. True if any were."""
    database = gallery.database
    watch_clock(database)
    with gallery.exclusive():
        _keep_countdowns(database)
        with database.read() as connection:
            due = dict(islice(_run_out(connection), BATCH))
        if due:
            with gallery.change() as connection:
                for whose, cause in due.items():
                    erase_faces(connection, subjects.get(connection, whose))
                    audit.note(connection, Actor(), "erase_faces", subject_id=whose, reason=cause)
                retention.stop(connection, [(whose, cause) for whose in due for cause in CAUSES])
    return bool(due)


def _keep_countdowns(database: Database) -> None:
    with database.read() as connection:
        running = retention.running(connection)
        wanted = _countdowns(retention.with_faces(connection), running)
    if wanted != running:
        with database.write(durable=False) as connection:
            retention.stop(connection, [each for each, _ in running.items() - wanted.items()])
            retention.start(connection, dict(wanted.items() - running.items()))


def _countdowns(
    people: list[Record], running: Mapping[Countdown, datetime]
) -> dict[tuple[UUID, Cause], datetime]:
    """Those that should be running now, with the time from which each counts."""
    moment, wanted = now(), {}
    for person in people:
        for cause, earliest in _causes(person, moment):
            since = running.get((person.id, cause), moment)
            wanted[person.id, cause] = max(since, earliest or since)
    return wanted


def _causes(person: Record, moment: datetime) -> Iterator[tuple[Cause, datetime | None]]:
    """Each with the time before which it did not hold, if that is known."""
    if consent.bars(person.consent):
        yield "no_consent", None
    if person.expires_at and person.expires_at <= moment:
        yield "expired", person.expires_at
    if not person.starts_at or person.starts_at <= moment:
        yield "unseen", person.seen_at


def _run_out(connection: Connection) -> Iterator[tuple[UUID, Cause]]:
    rules = retention.rules(connection)
    if _clock_in_doubt(connection, rules):
        log.warning("no faces are erased until the clock is put right, or an admin says that it is")
    elif retention.have_stood(connection, NOTICE):
        for cause, days in _days(rules).items():
            if days:
                yield from ((whose, cause) for whose in retention.run_out(connection, cause, timedelta(days)))


def _clock_in_doubt(connection: Connection, rules: Record | None) -> bool:
    """A clock that stays far ahead makes people expire, and then their days do pass."""
    return rules is not None and any(_days(rules).values()) and clock.has_leapt(connection, rules.stretch)


def _days(rules: Record | None) -> dict[Cause, int | None]:
    return {cause: getattr(rules, f"{cause}_days", None) for cause in CAUSES}


def _erase_at(rules: Record | None, cause: Cause, since: datetime) -> datetime | None:
    days = _days(rules)[cause]
    return max(since + timedelta(days), rules.changed_at + NOTICE) if rules and days else None


def _order(due: Due) -> tuple[datetime, str]:
    return due.erase_at or due.since, due.subject

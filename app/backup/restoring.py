"""Putting an archive in a site's place, without undoing what the site has since barred."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Table, delete, insert, select, update

from app.backup.access import Access, restore_access
from app.backup.archive import Archive, Manifest
from app.backup.groups import restore_groups
from app.backup.holidays import restore_holidays
from app.backup.people import People, restore_people
from app.backup.receivers import restore_receivers
from app.gallery.templates import had_network
from app.problems import Problem
from app.store import audit, clock, retention, revisions, tables
from app.store.audit import Actor
from app.store.database import Database
from app.store.setup import migrating
from app.store.tables import Record

_SAME_EVENT = ("at", "action", "request_id", "subject_id", "door_id")


@dataclass(frozen=True)
class Restored:
    people: People
    access: Access
    receivers: list[str]  # the names of those that the site did not have
    needs_restart: bool  # the site's servers describe faces differently from the archive's


def restore(database: Database, archive: Archive) -> Restored:
    """All or nothing. Replicas may keep running: they load the result as the model's next version."""
    manifest = archive.manifest
    with database.lock("people"), database.lock("admin-key"), migrating(database) as connection:
        before = revisions.claim(connection, manifest.input, manifest.fingerprint)
        revision = _take_over(connection, before, manifest)
        erased = _merge(connection, archive, tables.tombstones)
        _merge(connection, archive, tables.staff_lists)
        group_name = restore_groups(connection, archive)
        restore_holidays(connection, archive)
        access = restore_access(connection, archive, group_name)
        receivers = restore_receivers(connection, archive, erased)
        people = restore_people(connection, archive, erased, revision, group_name)
        _merge_events(connection, archive, access.aliases)
        audit.complete_old_grants(connection)
        if not access.same_site:  # or this machine's clock alone would say how old the events are
            clock.recall(connection, manifest.taken_at)
        _adopt_retention(connection, archive)
        audit.note(connection, Actor(), "restore", reason=f"taken {manifest.taken_at:%Y-%m-%dT%H:%M:%SZ}")
    return Restored(people, access, receivers, needs_restart=before.fingerprint != manifest.fingerprint)


def _take_over(connection: Connection, head: Record, manifest: Manifest) -> int:
    """Gives a revision that neither the site nor the archive has seen."""
    if head.input != manifest.input:
        detail = f"This site holds {head.input}, and the archive {manifest.input}. Use another database."
        raise Problem(409, "input_mismatch", detail)
    connection.execute(update(tables.gallery).values(revision=max(head.revision, manifest.revision)))
    fingerprint = manifest.fingerprint
    if had_network(head.fingerprint, head.input) and not had_network(fingerprint, head.input):
        fingerprint = f"{fingerprint}, to be rebuilt +embedding"  # which no server matches, or goes without
    revision = revisions.revise(connection, fingerprint=fingerprint)
    revisions.mark_unscrubbed(connection)
    # Doors before people, as attempts lock them; and no attempt may end on evidence from before.
    connection.execute(select(tables.doors.c.id).with_for_update()).all()
    connection.execute(delete(tables.attempts))
    connection.execute(delete(tables.doorways))
    connection.execute(delete(tables.kept_faces))  # some may be of people whom the restore removes
    return revision


def _adopt_retention(connection: Connection, archive: Archive) -> None:
    """A site that has rules of its own keeps them."""
    for rules in archive.rows(tables.retention):
        if retention.rules(connection) is None:
            retention.set_rules(connection, **{name: rules[name] for name in rules if name.endswith("_days")})


def _merge(connection: Connection, archive: Archive, table: Table) -> set[Any]:
    """Add the rows that the site lacks. Gives the keys of those that it had."""
    (key,) = table.primary_key
    own = set(connection.scalars(select(key)))
    for batch in archive.batches(table):
        if missing := [row for row in batch if row[key.name] not in own]:
            connection.execute(insert(table), missing)
    return own


def _merge_events(connection: Connection, archive: Archive, aliases: dict[UUID, UUID]) -> None:
    """The site's log only grows. Events are told apart by what they say, as each site numbers its own."""
    events = tables.audit
    for batch in archive.batches(events):
        at_those_times = select(*events.c[_SAME_EVENT]).where(events.c.at.in_({row["at"] for row in batch}))
        known = set(map(tuple, connection.execute(at_those_times)))
        missing = [row for row in batch if tuple(row[name] for name in _SAME_EVENT) not in known]
        for row in missing:
            del row["id"]
            row["key_id"] = aliases.get(row["key_id"], row["key_id"])
        if missing:
            connection.execute(insert(events), missing)

"""Restoring people, their photos and the model. What the site has erased is never written again."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, ScalarSelect, Table, delete, func, insert, select, update

from app.access.groups import with_names
from app.backup.archive import Archive, Row
from app.backup.groups import GroupName
from app.backup.stricter import PERSON, Kept, of_person
from app.store.photos import NO_TEMPLATE
from app.store.shards import reset
from app.store.subjects import derived, index_badges
from app.store.tables import atoms, audit, gallery, learnt, photos, shards, subjects
from kiosk.names import folded


@dataclass(frozen=True)
class People:
    subjects: int
    images: int
    still_erased: int
    photos_still_erased: int  # of people who remain
    kept: list[Kept]
    removed: int  # enrolled since, or left with none of the archive's photos


def restore_people(
    connection: Connection, archive: Archive, erased: set[UUID], revision: int, group_name: GroupName
) -> People:
    own = {row.id: row._asdict() for row in connection.execute(select(subjects).with_for_update())}
    for table in (atoms, learnt, photos, subjects, shards):
        connection.execute(delete(table))
    # Replicas reload every shard, and trainings under way are thrown away.
    _add(
        connection, shards, [row | {"revision": revision, "voided": revision} for row in archive.rows(shards)]
    )

    everybody = archive.rows(subjects)
    shard_of = {row["id"]: row["shard_id"] for row in everybody}
    changed = _access_changed_since(connection, archive.manifest.taken_at)
    remaining = [row | with_names(row, group_name) for row in everybody if row["id"] not in erased]
    remaining, kept = _keep_limits(remaining, own, changed)
    _add(connection, subjects, [row | derived(row) for row in remaining])
    index_badges(connection, remaining)

    owners_of_erased, owners_of_damaged = _restore_photos(connection, archive, erased)
    tainted = {shard_of[owner] for owner in owners_of_erased + owners_of_damaged}
    for batch in archive.batches(learnt):
        tainted |= {row["shard_id"] for row in batch if row["arrays"] is None}
        _add(connection, learnt, [row for row in batch if row["shard_id"] not in tainted])
    for batch in archive.batches(atoms):
        _add(connection, atoms, [row for row in batch if row["shard_id"] not in tainted])
    for shard_id in tainted:
        reset(connection, shard_id, revision)

    _recount(connection)
    images = dict(connection.execute(select(subjects.c.id, subjects.c.images)).all())
    return People(
        subjects=len(images),
        images=sum(images.values()),
        still_erased=len(everybody) - len(remaining),
        photos_still_erased=sum(owner not in erased for owner in owners_of_erased),
        kept=kept,
        removed=sum(id not in images or images[id] == 0 < row["images"] for id, row in own.items()),
    )


def _access_changed_since(connection: Connection, moment: datetime) -> set[UUID]:
    events = select(audit.c.subject_id, audit.c.reason).where(
        audit.c.action == "update_subject", audit.c.at > moment
    )
    return {person for person, names in connection.execute(events) if {*PERSON, "badges"} & {*names.split()}}


def _keep_limits(
    archived: list[Row], own: dict[UUID, Row], changed: set[UUID]
) -> tuple[list[Row], list[Kept]]:
    by_label = {row["folded"]: row for row in own.values()}
    carried = {folded(number) for row in own.values() for number in row["badges"]}

    def at_present(row: Row) -> Row:
        # Somebody who has been enrolled afresh has another id.
        if present := own.get(row["id"]) or by_label.get(row["folded"]):
            return present
        # An earlier restore removed them, and with them the limits that the log says they were given.
        row = row | {"suspended": True} if row["id"] in changed else row
        given_away = [number for number in row["badges"] if folded(number) in carried]
        return row | {"removed_badges": row["removed_badges"] + given_away}

    merged = [of_person(row, at_present(row)) for row in archived]
    return [row for row, _ in merged], [kept for _, kept in merged if kept.values]


def _restore_photos(
    connection: Connection, archive: Archive, erased: set[UUID]
) -> tuple[list[UUID], list[UUID]]:
    """The owner of each photo that was left out, and of each that came with no template."""
    of_erased: list[UUID] = []
    of_damaged: list[UUID] = []
    for batch in archive.batches(photos):
        kept = []
        for row in batch:
            if erased.isdisjoint((row["id"], row["subject_id"])):
                kept.append(row)
            else:
                of_erased.append(row["subject_id"])
        _add(connection, photos, kept)
        of_damaged += [row["subject_id"] for row in kept if row["template"] == NO_TEMPLATE]
    return of_erased, of_damaged


def _recount(connection: Connection) -> None:
    own_photos = _total(func.count(photos.c.id), photos.c.subject_id == subjects.c.id)
    connection.execute(update(subjects).values(images=own_photos))
    images = func.coalesce(func.sum(subjects.c.images), 0)
    connection.execute(update(shards).values(photos=_total(images, subjects.c.shard_id == shards.c.id)))
    connection.execute(
        update(gallery).values(
            subjects=_total(func.count(subjects.c.id), subjects.c.images > 0), images=_total(images)
        )
    )


def _total(aggregate: ColumnElement[Any], *conditions: ColumnElement[bool]) -> ScalarSelect[Any]:
    return select(aggregate).where(*conditions).scalar_subquery()


def _add(connection: Connection, table: Table, rows: list[Row]) -> None:
    if rows:
        connection.execute(insert(table), rows)

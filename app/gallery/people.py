"""Changing, viewing and erasing enrolled people."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol
from uuid import UUID

from sqlalchemy import Connection

from app.gallery.gallery import Gallery
from app.gallery.shards import for_newcomer
from app.problems import Problem
from app.store import audit, changes, kept_faces, photos, revisions, shards, subjects
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record

SUSPENSION = {"suspended": True}


class Approver(Protocol):
    """Raises a Problem for what the caller may not do."""

    def resolve(
        self, connection: Connection, actor: Actor, person: Record | None, fields: Mapping[str, Any]
    ) -> dict[str, Any]: ...

    def approve(self, person: Record | None, changes: Mapping[str, Any]) -> dict[str, Any]: ...

    def approve_first_photo(self, connection: Connection, person: Record) -> None: ...

    def trace(self, connection: Connection, person: Record, changes: Mapping[str, Any]) -> dict[str, Any]: ...

    def approve_lookalikes(self, others: Iterable[Record]) -> None: ...


def add(gallery: Gallery, actor: Actor, approver: Approver, fields: Mapping[str, Any]) -> Record:
    """Somebody with no photo. The model does not change."""
    with gallery.exclusive(), gallery.change() as connection:
        return create(connection, actor, approver, fields)


def create(connection: Connection, actor: Actor, approver: Approver, fields: Mapping[str, Any]) -> Record:
    if namesake := subjects.by_label(connection, fields["subject"]):
        raise subjects.label_taken(namesake)
    fields = approver.resolve(connection, actor, None, fields)
    person = subjects.create(connection, for_newcomer(connection), approver.approve(None, fields))
    changed = changes.of_person(None, fields)
    audit.record(connection, actor, "add_subject", subject_id=person.id, changes=changed)
    return person


def update(
    gallery: Gallery, actor: Actor, approver: Approver, subject_id: UUID, fields: Mapping[str, Any]
) -> Record:
    if fields == SUSPENSION:
        return suspend(gallery.database, actor, approver, subject_id)[0]
    with gallery.exclusive(), gallery.database.write() as connection:
        person = subjects.get(connection, subject_id)
        namesake = subjects.by_label(connection, fields["subject"]) if "subject" in fields else None
        if namesake and namesake.id != subject_id:
            raise subjects.label_taken(namesake)
        return amend(connection, actor, approver, person, fields)


def suspend(database: Database, actor: Actor, approver: Approver, *subject_ids: UUID) -> list[Record]:
    """It holds only their rows, so that it does not queue behind an import or the end of an erasure."""
    with database.write() as connection:
        held = (subjects.hold(connection, each, to_change=True) for each in sorted(set(subject_ids)))
        if len(found := list(filter(None, held))) < len(set(subject_ids)):
            raise subjects.missing()
        return [amend(connection, actor, approver, person, SUSPENSION) for person in found]


def update_many(
    gallery: Gallery,
    actor: Actor,
    approver: Approver,
    subject_ids: Iterable[UUID],
    fields_for: Callable[[Record], Mapping[str, Any]],
) -> None:
    with gallery.exclusive(), gallery.database.write() as connection:
        for subject_id in subject_ids:
            person = subjects.get(connection, subject_id)
            try:
                amend(connection, actor, approver, person, fields_for(person))
            except Problem as problem:
                detail = f"{subjects.name_of(person)}: {problem.detail}"
                raise Problem(problem.status, problem.code, detail, subject_id=subject_id) from None


def amend(
    connection: Connection, actor: Actor, approver: Approver, person: Record, fields: Mapping[str, Any]
) -> Record:
    """Store the fields that differ."""
    fields = approver.resolve(connection, actor, person, fields)
    changed = changes.of_person(person, fields)
    if not changed:
        return person
    fields = {name: fields[name] for name in changed}
    approved = approver.approve(person, fields) | approver.trace(connection, person, fields)
    outcome = {True: "suspended", False: "resumed", None: None}[fields.get("suspended")]
    audit.record(
        connection,
        actor,
        "update_subject",
        subject_id=person.id,
        outcome=outcome,
        reason=" ".join(changed),
        changes=changed,
    )
    return subjects.change(connection, person.id, approved)


def view_face(database: Database, actor: Actor, subject_id: UUID, photo_id: UUID) -> bytes:
    """No event, no face."""
    with database.connect() as connection:
        face = photos.face(connection, subject_id, photo_id)
    with database.write() as connection:
        audit.record(connection, actor, "view_image", subject_id=subject_id, target_id=photo_id)
    return face


def erase(gallery: Gallery, actor: Actor, *subject_ids: UUID) -> None:
    with gallery.exclusive(), gallery.change() as connection:
        for subject_id in subject_ids:
            person = subjects.get(connection, subject_id)
            erase_faces(connection, person)
            subjects.erase(connection, subject_id)
            audit.record(connection, actor, "erase_subject", subject_id=subject_id)


def erase_faces(connection: Connection, person: Record) -> None:
    """All that they have. They stay on the list, so a refusal or a suspension is not forgotten."""
    _erase_photos(connection, person, [photo.id for photo in photos.of(connection, person.id)])
    subjects.change(connection, person.id, {"images": 0})
    kept_faces.erase_of(connection, person.id)  # last, as it must see what a door was just keeping


def erase_photo(gallery: Gallery, actor: Actor, subject_id: UUID, photo_id: UUID) -> None:
    with gallery.exclusive(), gallery.change() as connection:
        person = subjects.get(connection, subject_id)
        if photo_id not in (photo.id for photo in photos.of(connection, subject_id)):
            raise photos.missing()
        if person.images == 1 and not person.pin:
            raise Problem(
                409, "last_photo", "This is their only photo. Add another first, or erase the person."
            )
        _erase_photos(connection, person, [photo_id])
        subjects.change(connection, subject_id, {"images": person.images - 1})
        audit.record(connection, actor, "erase_image", subject_id=subject_id, target_id=photo_id)


def scrub(database: Database) -> None:
    """Finish the erasures made so far, whichever replica made them."""
    head = database.first(revisions.HEAD)
    if head and head.unscrubbed and database.scrub():
        with database.write() as connection:
            revisions.mark_scrubbed(connection, head.unscrubbed)


def _erase_photos(connection: Connection, person: Record, ids: list[UUID]) -> None:
    """With them goes all that their shard has learnt; the others in it are plain atoms until trained."""
    revision = revisions.revise(connection, subjects=-int(0 < len(ids) == person.images), images=-len(ids))
    if ids:
        photos.erase(connection, ids)
        shards.reset(connection, person.shard_id, revision, -len(ids))
    revisions.mark_unscrubbed(connection)

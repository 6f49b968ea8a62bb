"""What a denial leaves for an admin: whom the face was most like, and the face if its door keeps them."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from app.access.authority import Authority
from app.access.evidence import Evidence
from app.access.keys import Caller
from app.faces import Face
from app.gallery.enrolment import Enrollee, Enrolment, enrol
from app.gallery.gallery import Gallery
from app.problems import Problem
from app.store import audit, doors, kept_faces, revisions, subjects
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record
from kiosk import consent

TYPING_A_PIN = timedelta(minutes=1)
LIKELY = 0.75  # of the threshold; few strangers score so much with whoever is nearest to them


def details(evidence: Evidence) -> dict[str, Any]:
    """The columns of its event that only admins read."""
    if evidence.answer is None:
        return {}
    return {
        "nearest_id": evidence.nearest,
        "nearest_score": evidence.scores[evidence.nearest] if evidence.nearest else None,
        "threshold": evidence.answer.threshold,
        "covered": evidence.occlusion,
    }


def keep_face(connection: Connection, door: Record, event_id: int, evidence: Evidence) -> None:
    """But none that may be of somebody who has said no, or who was erased while they stood there."""
    if not (door.keep_faces_days and evidence.face):
        return
    if evidence.nearest:
        nearest = subjects.hold(connection, evidence.nearest)  # so that an erasure can't miss this face
        if not (nearest and nearest.images):
            return
    people = subjects.by_ids(connection, _may_show(evidence))
    if not any(consent.bars(person.consent) for person in people.values()):
        kept_faces.add(
            connection,
            people,
            event_id=event_id,
            door_id=door.id,
            is_recognised=evidence.person is not None,
            face=evidence.face,
        )


def spare_pin_user(connection: Connection, door: Record, person: Record) -> None:
    """Somebody who refuses a face stands before the camera to type, and may just have been denied by it."""
    if door.keep_faces_days and consent.bars(person.consent):
        kept_faces.erase_latest_unknown(connection, door.id, TYPING_A_PIN)


def view_face(database: Database, actor: Actor, event_id: int) -> bytes:
    """No event, no face."""
    with database.write() as connection:
        kept = kept_faces.get(connection, event_id)
        _record(connection, actor, "view_denied_face", kept)
    return bytes(kept.face)


def enrol_face(
    gallery: Gallery, caller: Caller, event_id: int, subject_id: UUID, *, force: bool
) -> Enrolment:
    """It is checked like any photo. The door's copy then goes, so that one erasure is enough."""
    with gallery.database.connect() as connection:
        face, person = kept_faces.get(connection, event_id).face, subjects.get(connection, subject_id)
    if person.images and not force:
        _require_likely(gallery, caller, face, person)
    who, files = Enrollee(person.subject, person.id), [(f"event {event_id}", face)]
    done = enrol(gallery, caller, Authority(is_admin=True), who, files, {}, force=force)
    with gallery.database.write() as connection:
        kept_faces.erase(connection, [event_id])
    return done


def erase_face(gallery: Gallery, actor: Actor, event_id: int) -> None:
    with gallery.exclusive(), gallery.change() as connection:
        _record(connection, actor, "erase_denied_face", kept_faces.get(connection, event_id))
        kept_faces.erase(connection, [event_id])
        revisions.revise(connection)
        revisions.mark_unscrubbed(connection)


def erase_overdue(database: Database) -> bool:
    """True if there were any."""
    with database.connect() as connection:
        overdue = [each for door in doors.page(connection) for each in kept_faces.overdue(connection, door)]
    if overdue:
        with database.write() as connection:
            kept_faces.erase(connection, overdue)
    return bool(overdue)


def _require_likely(gallery: Gallery, caller: Caller, face: bytes, person: Record) -> None:
    """Enrolment's own check is too weak here: this person was picked for being the nearest of many."""
    answer = gallery.identify(gallery.probe(Face.from_bytes(face)), caller.revision, claimed=person.id)
    if not answer.scores.get(person.id, 0) >= LIKELY * gallery.live.at(caller.revision).model.threshold():
        detail = (
            f"This face is no more like {subjects.name_of(person)} than a stranger's may be."
            " If you are sure that it is them, force it."
        )
        raise Problem(422, "not_the_person", detail)


def _may_show(evidence: Evidence) -> set[UUID]:
    """An unknown face may be the badge's owner, or anybody who came halfway to the threshold."""
    if evidence.person:
        return {evidence.person}
    assert evidence.answer is not None
    alike = (person for person, score in evidence.scores.items() if score >= evidence.answer.threshold / 2)
    return {person for person in (evidence.nearest, evidence.claimed, *alike) if person}


def _record(connection: Connection, actor: Actor, action: str, kept: Record) -> None:
    """It names people as the denial does, so that it tells a viewer no more."""
    about = {name: getattr(kept, name) for name in ("subject_id", "nearest_id", "door_id", "target_id")}
    audit.record(connection, actor, action, **about)

"""Adding photos to a person, new or known, past the checks against mixed-up identities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection

from app.gallery.gallery import Gallery
from app.gallery.live import Version
from app.gallery.loading import read_templates
from app.gallery.people import Approver, amend
from app.gallery.shards import for_newcomer, split_if_large
from app.gallery.templates import template_of
from app.problems import Problem
from app.recognition import MAX_PHOTOS_A_PERSON, Arrays, is_same_photo
from app.store import audit, changes, photos, revisions, shards, subjects
from app.store.arrays import pack
from app.store.audit import Actor
from app.store.tables import Record
from kiosk import consent


@dataclass(frozen=True)
class Enrollee:
    """Whose photos they are: the person with this id, or else whoever has or will have the label."""

    label: str
    id: UUID | None = None
    must_be_new: bool = False

    def find(self, connection: Connection) -> Record | None:
        person = subjects.get(connection, self.id) if self.id else subjects.by_label(connection, self.label)
        if person and self.must_be_new:
            raise subjects.label_taken(person)
        return person


@dataclass
class Outcome:
    """What became of one uploaded file."""

    filename: str
    id: UUID | None = None
    error: str | None = None
    detail: str | None = None
    added: bool = False

    def refuse(self, code: str, detail: str) -> None:
        self.id, self.error, self.detail = None, code, detail


@dataclass(frozen=True)
class Enrolment:
    person: Record
    revision: int
    images: list[Outcome]
    too_close: list[Record]


@dataclass(frozen=True)
class _Portrait:
    digest: str
    face: bytes
    template: Arrays
    outcomes: list[Outcome]  # several if the request repeats the photo

    def refuse(self, code: str, detail: str) -> None:
        for outcome in self.outcomes:
            outcome.refuse(code, detail)

    def repeats(self, photo: Record, template: Arrays) -> bool:
        return self.digest == photo.digest or is_same_photo(self.template, template)

    def stored_as(self, photo_id: UUID) -> None:
        for outcome in self.outcomes:
            outcome.id = photo_id


def enrol(
    gallery: Gallery,
    actor: Actor,
    approver: Approver,
    who: Enrollee,
    files: Iterable[tuple[str, bytes]],
    details: Mapping[str, Any],
    *,
    force: bool,
) -> Enrolment:
    """When this returns, the photos are durable and the person is known on every replica."""
    if consent.bars(details.get("consent")):
        _record_refusal(gallery, actor, approver, who, details["consent"])
        raise _no_consent()
    outcomes, portraits = _read(gallery, files)
    with gallery.exclusive():
        version = gallery.live.latest()
        with gallery.database.read() as connection:
            person = who.find(connection)
            held = photos.of(connection, person.id) if person else []
            templates, _ = read_templates(connection, gallery.recogniser, [photo.id for photo in held])
        if person and consent.bars(person.consent):
            raise _no_consent()
        fresh, lookalikes = _check(gallery, version, person, _not_held(portraits, held, templates), force)
        approver.approve_lookalikes(lookalikes)
        if not fresh and not any(outcome.id for outcome in outcomes):
            raise _nothing_usable(outcomes)

        with gallery.change() as connection:
            if person:
                person = amend(connection, actor, approver, person, details)
                if not held:
                    approver.approve_first_photo(connection, person)
            else:
                details = approver.resolve(connection, actor, None, details)
                fields = approver.approve(None, {"subject": who.label, **details})
                person = subjects.create(connection, for_newcomer(connection), fields)
            revision = version.revision
            if fresh:
                revision = revisions.revise(connection, subjects=int(not held), images=len(fresh))
                photos.add(connection, _rows(person.id, fresh, held[-1].position + 1 if held else 0))
                subjects.change(connection, person.id, {"images": len(held) + len(fresh)})
                shards.change(connection, person.shard_id, revision, len(fresh))
                split_if_large(connection, person.shard_id, revision)
                person = subjects.get(connection, person.id)
                audit.record(
                    connection,
                    actor,
                    "enroll",
                    subject_id=person.id,
                    reason="forced" if force else None,
                    changes=None if held else changes.of_person(None, details),
                )
    return Enrolment(person, revision, outcomes, lookalikes)


def _record_refusal(gallery: Gallery, actor: Actor, approver: Approver, who: Enrollee, record: str) -> None:
    """It ends the access of somebody who is enrolled, though the enrolment itself fails."""
    with gallery.exclusive(), gallery.database.write() as connection:
        if person := who.find(connection):
            amend(connection, actor, approver, person, {"consent": record})


def _no_consent() -> Problem:
    detail = (
        "The consent record says no, or leaves doubt, so no photo was stored."
        ' If they have agreed, it should say just that, such as "signed" and the date.'
    )
    return Problem(422, "no_consent", detail)


def _read(gallery: Gallery, files: Iterable[tuple[str, bytes]]) -> tuple[list[Outcome], list[_Portrait]]:
    outcomes: list[Outcome] = []
    portraits: dict[str, _Portrait] = {}
    for filename, data in files:
        outcomes.append(outcome := Outcome(filename))
        try:
            face = gallery.find_portrait(data)
        except Problem as problem:
            if problem.status >= 500:
                raise
            outcome.refuse(problem.code, problem.detail)
            continue
        if face.digest not in portraits:
            stored = face.to_bytes()
            template = template_of(gallery.recogniser, stored)
            portraits[face.digest] = _Portrait(face.digest, stored, template, [])
        portraits[face.digest].outcomes.append(outcome)
    return outcomes, list(portraits.values())


def _not_held(
    portraits: list[_Portrait], held: Sequence[Record], templates: Mapping[UUID, Arrays]
) -> list[_Portrait]:
    """Those that the person lacks and has room for. A photo with no template is as good as lost."""
    sound = [photo for photo in held if photo.id in templates]
    fresh: list[_Portrait] = []
    for portrait in portraits:
        if same := next((photo for photo in sound if portrait.repeats(photo, templates[photo.id])), None):
            portrait.stored_as(same.id)
        elif len(held) + len(fresh) < MAX_PHOTOS_A_PERSON:
            fresh.append(portrait)
        else:
            portrait.refuse(
                "too_many_photos", f"A person has at most {MAX_PHOTOS_A_PERSON} photos. Delete some."
            )
    return fresh


def _check(
    gallery: Gallery, version: Version, person: Record | None, portraits: list[_Portrait], force: bool
) -> tuple[list[_Portrait], list[Record]]:
    """The portraits that pass, and the people who will be hard to tell from this one."""
    if not portraits:
        return [], []
    offered, person_id = [portrait.template for portrait in portraits], person.id if person else None
    objections = gallery.live.ask(version, lambda each: each.model.check_enrolment(offered, person_id))
    twin = objections.already_enrolled_as
    with gallery.database.connect() as connection:
        others = subjects.by_ids(connection, [*objections.too_close, *([twin] if twin else [])])
    too_close = list(others.values())
    if force:
        return portraits, too_close
    if twin in others:
        name = subjects.identity(others[twin])
        detail = (
            f"This face is already enrolled as {name}. Add the photos to them, or have an admin force it."
        )
        raise Problem(409, "already_enrolled", detail, subject=others[twin].subject, subject_id=twin)
    for index in objections.not_the_person:
        detail = "This face does not match the person's other photos. If it is them, an admin can force it."
        portraits[index].refuse("not_the_person", detail)
    return [p for index, p in enumerate(portraits) if index not in objections.not_the_person], too_close


def _rows(subject_id: UUID, portraits: list[_Portrait], first_position: int) -> list[dict[str, Any]]:
    rows = []
    for position, portrait in enumerate(portraits, first_position):
        portrait.stored_as(photo_id := uuid4())
        portrait.outcomes[0].added = True
        rows.append(
            {
                "id": photo_id,
                "subject_id": subject_id,
                "position": position,
                "digest": portrait.digest,
                "template": pack(portrait.template),
                "face": portrait.face,
            }
        )
    return rows


def _nothing_usable(outcomes: list[Outcome]) -> Problem:
    """With the photos' own code when they all failed alike."""
    alike = len({outcome.error for outcome in outcomes}) == 1
    code = outcomes[0].error if alike and outcomes[0].error else "no_usable_photo"
    advice = outcomes[0].detail if alike else "Each was refused for a reason of its own."
    return Problem(422, code, f"No photo can be enrolled. {advice}", images=outcomes)

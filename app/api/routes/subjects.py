"""Enrolling, listing, changing and erasing people."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Self
from uuid import UUID

from fastapi import Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from app.access import pins
from app.access.authority import Authority
from app.access.rules import bar_everywhere
from app.api.fields import Body, Line, Name, Names, Note, Time, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Cursor, Limit, Page, SortKey
from app.api.routes.model import Wait, trained
from app.gallery import people
from app.gallery.enrolment import Enrollee, Enrolment, Outcome, enrol
from app.problems import Problem
from app.recognition import MAX_PHOTOS_A_PERSON
from app.staff.importing import note_photos
from app.store import groups, photos, subjects
from app.store.changes import masked
from app.store.tables import Record, now

ENROLMENT_BYTES = 2**30
FACE: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}, "image/png": {}}}}  # for OpenAPI

router = guarded_router("people")
CURSORS: dict[subjects.Order, Cursor[tuple[str, str]]] = {
    "subject": Cursor(tuple[SortKey, SortKey], lambda person: (person.folded, person.folded)),
    "name": Cursor(tuple[SortKey, SortKey], lambda person: (person.sort_name, person.folded)),
}


class Enrolled(BaseModel):
    subject: str
    subject_id: UUID
    model_version: int
    images: list[Outcome]
    too_close: list[str] = Field(description="People who are now hard to tell from this one")
    too_close_names: list[str] = Field(description="The same people, as a message would name them")

    @classmethod
    def of(cls, done: Enrolment, model_version: int) -> Self:
        return cls(
            subject=done.person.subject,
            subject_id=done.person.id,
            model_version=model_version,
            images=done.images,
            too_close=[other.subject for other in done.too_close],
            too_close_names=[subjects.identity(other) for other in done.too_close],
        )


class Subject(View):
    subject_id: UUID = Field(validation_alias="id")
    subject: str
    display_name: str | None
    images: int
    suspended: bool
    starts_at: datetime | None
    expires_at: datetime | None
    consent: str | None
    groups: list[str]
    badges: list[str] = Field(description="A viewer is told only how each ends")
    removed_badges: list[str] = Field(description="Those that they had, and that no longer work for them")
    has_pin: bool
    barred: str | None = Field(
        description="Why no door admits them now: `no_consent`, `suspended`, `expired`, `not_started`, "
        "`no_photo` (and no PIN) or `pin_locked` (and they rely on it)"
    )
    created_at: datetime


class Photo(View):
    id: UUID
    created_at: datetime


class SubjectWithPhotos(Subject):
    photos: list[Photo]


class SubjectChanges(Body):
    """What is left out stays as it is; null clears a field."""

    subject: Name = ""
    display_name: Line | None = None
    suspended: bool = False
    starts_at: Time | None = None
    expires_at: Time | None = None
    consent: Note | None = None
    groups: Names = Field([])
    badges: Names = Field([], description="Card numbers. With none, their label is their badge")
    pin: Annotated[str, Field(max_length=100)] | None = Field(None, description="4 to 12 digits. Never shown")

    def stored(self) -> dict[str, Any]:
        fields = self.model_dump(exclude_unset=True)
        return fields if self.pin is None else fields | {"pin": pins.hashed(self.pin)}


class NewSubject(SubjectChanges):
    subject: Name


@router.post(
    "/enroll", status_code=201, form_limits={"max_files": MAX_PHOTOS_A_PERSON, "max_part_size": 2**14}
)
@allow("admin", "enroller", lane="enrol", max_bytes=ENROLMENT_BYTES)
async def enroll(
    call: Call,
    images: list[UploadFile],
    subject: Annotated[Name | None, Form()] = None,
    subject_id: Annotated[UUID | None, Form(description="Add to this person, whatever their label")] = None,
    new: Annotated[bool, Form(description="Refuse a label that somebody has")] = False,
    force: Annotated[bool, Form(description="Skip the guard against mixed-up identities")] = False,
    display_name: Annotated[Line | None, Form()] = None,
    starts_at: Annotated[Time | None, Form()] = None,
    expires_at: Annotated[Time | None, Form()] = None,
    consent: Annotated[Note | None, Form()] = None,
    groups: Annotated[Names | None, Form()] = None,
    badges: Annotated[Names | None, Form()] = None,
    list_name: Annotated[Name | None, Form(description="From the plan of a staff list")] = None,
    listed_at: Annotated[Time | None, Form(description="From the plan of a staff list")] = None,
    wait: Wait = False,
) -> Enrolled:
    """Add photos to a person, who is created if the label is new. For a known one, details replace the old.

    Case, outer spaces, invisible characters and Unicode form do not make a new label. To be sure whom the
    photos go to, send `new=true` or `subject_id`.

    - On 201 the photos are on disk, and every replica knows the person. Training follows.
    - A photo that they already have keeps its `id`, with `added: false`, so repeating a request is safe.
    - If no photo is usable the answer is 422 with `images`. Its code is theirs if they all failed alike, and
      otherwise `no_usable_photo`.
    - If the consent record that is sent or stored says no, the answer is 422 `no_consent`. No photo is
      stored, and a known person's access ends.
    - A face that is enrolled under another label gets 409 `already_enrolled`, with that `subject`. A photo
      that is plainly somebody else is left out as `not_the_person`. An admin's `force` overrides both.
    """
    if not (subject or subject_id):
        raise Problem(422, "invalid_request", "Say whose photos these are, with subject or subject_id.")
    if force:
        call.require_admin("force an enrolment")
    given = {
        "display_name": display_name,
        "starts_at": starts_at,
        "expires_at": expires_at,
        "consent": consent,
        "groups": groups,
        "badges": badges,
    }
    details = {name: value for name, value in given.items() if value}
    files = ((image.filename or "", image.file.read()) for image in images)
    who = Enrollee(subject or "", subject_id, must_be_new=new)
    done = await call.site.lanes["enrol"].run(
        enrol, call.site.gallery, call.caller, authority_of(call), who, files, details, force=force
    )
    await call.turn.aclose()
    if list_name:
        stored = (image for image, outcome in zip(images, done.images, strict=True) if outcome.id)
        sizes = {image.filename or "": image.size or 0 for image in stored}
        await call.site.lanes["enrol"].run(
            note_photos, call.site.database, done.person.id, list_name, listed_at or now(), sizes
        )
    return Enrolled.of(done, await trained(call.site, done.person.shard_id) if wait else done.revision)


@router.post("/subjects", status_code=201, response_model=Subject)
@allow("admin", "enroller")
def add_subject(call: Call, person: NewSubject) -> Any:
    """Somebody with no photo, who comes in by badge and PIN, or whose photos come later."""
    return _shown(call, people.add(call.site.gallery, call.caller, authority_of(call), person.stored()))


@router.get("/subjects", response_model=Page[Subject])
@allow("admin", "enroller", "viewer")
def list_subjects(
    call: Call,
    limit: Limit = 100,
    after: After = None,
    q: Annotated[Line | None, Query(description="Parts of a label, name or badge, in any order")] = None,
    group: Name | None = None,
    suspended: bool | None = None,
    expires_within: Annotated[int | None, Query(ge=1, le=36500, description="Days from now")] = None,
    order: subjects.Order = "subject",
) -> Any:
    cursor, moment = CURSORS[order], now()
    with call.site.database.connect() as connection:
        only = subjects.Filter(
            words=q,
            in_badges=_sees_badges(call),
            group=group and groups.called(connection, group).name,
            suspended=suspended,
            expires=(moment, moment + timedelta(days=expires_within)) if expires_within else None,
        )
        page = cursor.page(subjects.page(connection, only, order, limit + 1, cursor.read(after)), limit)
    return page | {"items": [_shown(call, person) for person in page["items"]]}


@router.get("/subjects/{subject_id}", response_model=SubjectWithPhotos)
@allow("admin", "enroller", "viewer")
def show_subject(call: Call, subject_id: UUID) -> Any:
    with call.site.database.read() as connection:
        person = subjects.get(connection, subject_id)
        return {**_shown(call, person), "photos": photos.of(connection, subject_id)}


@router.patch("/subjects/{subject_id}", response_model=Subject)
@allow("admin", "enroller")
def update_subject(call: Call, subject_id: UUID, changes: SubjectChanges) -> Any:
    person = people.update(call.site.gallery, call.caller, authority_of(call), subject_id, changes.stored())
    return _shown(call, person)


@router.delete("/subjects/{subject_id}", status_code=204)
@allow("admin")
def erase_subject(call: Call, subject_id: UUID) -> None:
    """They are unknown at once, and out of the tables' files when /model is no longer `training`.

    Their events stay, without a name. So do backups, and PostgreSQL's write-ahead log until it is reused.
    """
    people.erase(call.site.gallery, call.caller, subject_id)


@router.get("/subjects/{subject_id}/images/{image_id}", response_class=Response, responses=FACE)
@allow("admin")
def show_image(call: Call, subject_id: UUID, image_id: UUID) -> Response:
    """The face as it is stored. Looking at it is an event."""
    return face_file(people.view_face(call.site.database, call.caller, subject_id, image_id))


@router.delete("/subjects/{subject_id}/images/{image_id}", status_code=204)
@allow("admin")
def erase_image(call: Call, subject_id: UUID, image_id: UUID) -> None:
    people.erase_photo(call.site.gallery, call.caller, subject_id, image_id)


def face_file(face: bytes) -> Response:
    return Response(face, media_type=f"image/{photos.format_of(face)}")


def authority_of(call: Call) -> Authority:
    return Authority(is_admin=call.caller.role == "admin")


def _sees_badges(call: Call) -> bool:
    """A number is all that it takes to copy a card."""
    return call.caller.role != "viewer"


def _shown(call: Call, person: Record) -> dict[str, Any]:
    shown = {**person._asdict(), "has_pin": bool(person.pin), "barred": bar_everywhere(person, now())}
    if not _sees_badges(call):
        shown |= {name: masked(shown[name]) for name in ("badges", "removed_badges")}
    return shown

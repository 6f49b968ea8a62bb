"""Enrolling, listing, changing and erasing people."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from fastapi import Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from app.api.fields import Body, Line, Name, Names, Note, Time, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Cursor, Limit, Page
from app.api.routes.model import Wait, trained
from app.gallery import people
from app.gallery.enrolment import Outcome, enrol
from app.recognition import MAX_PHOTOS_A_PERSON
from app.store import photos, subjects

ENROLMENT_BYTES = 2**30

router = guarded_router("people")
_BY_LABEL: Cursor[str] = Cursor(Name, lambda person: person.subject)


class Enrolled(BaseModel):
    subject: str
    subject_id: UUID
    model_version: int
    images: list[Outcome]
    too_close: list[str] = Field(description="People who are now hard to tell from this one")


class Subject(View):
    subject_id: UUID = Field(validation_alias="id")
    subject: str
    display_name: str | None
    images: int
    suspended: bool
    expires_at: datetime | None
    consent: str | None
    groups: list[str]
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
    expires_at: Time | None = None
    consent: Note | None = None
    groups: Names = Field([])


@router.post(
    "/enroll", status_code=201, form_limits={"max_files": MAX_PHOTOS_A_PERSON, "max_part_size": 2**14}
)
@allow("admin", "enroller", lane="enrol", max_bytes=ENROLMENT_BYTES)
async def enroll(
    call: Call,
    subject: Annotated[Name, Form()],
    images: list[UploadFile],
    force: Annotated[bool, Form(description="Skip the guard against mixed-up identities")] = False,
    display_name: Annotated[Line | None, Form()] = None,
    expires_at: Annotated[Time | None, Form()] = None,
    consent: Annotated[Note | None, Form()] = None,
    groups: Annotated[Names | None, Form()] = None,
    wait: Wait = False,
) -> Enrolled:
    """Add photos to a person, who is created if the label is new."""
    if force:
        call.require_admin("force an enrolment")
    given = {"display_name": display_name, "expires_at": expires_at, "consent": consent, "groups": groups}
    details = {name: value for name, value in given.items() if value}
    files = ((image.filename or "", image.file.read()) for image in images)
    done = await call.site.lanes["enrol"].run(
        enrol, call.site.gallery, call.caller, subject, files, details, force=force
    )
    return Enrolled(
        subject=done.person.subject,
        subject_id=done.person.id,
        model_version=await trained(call.site, done.person.shard_id) if wait else done.revision,
        images=done.images,
        too_close=done.too_close,
    )


@router.get("/subjects", response_model=Page[Subject])
@allow("admin", "enroller")
def list_subjects(
    call: Call,
    limit: Limit = 100,
    after: After = None,
    q: Annotated[Line | None, Query(description="Part of a label or display name")] = None,
) -> Any:
    """In the order of their labels."""
    with call.site.database.connect() as connection:
        return _BY_LABEL.page(subjects.page(connection, limit + 1, _BY_LABEL.read(after), q), limit)


@router.get("/subjects/{subject_id}", response_model=SubjectWithPhotos)
@allow("admin", "enroller")
def show_subject(call: Call, subject_id: UUID) -> Any:
    with call.site.database.read() as connection:
        return {**subjects.get(connection, subject_id)._asdict(), "photos": photos.of(connection, subject_id)}


@router.patch("/subjects/{subject_id}", response_model=Subject)
@allow("admin", "enroller")
def update_subject(call: Call, subject_id: UUID, changes: SubjectChanges) -> Any:
    return people.update(call.site.gallery, call.caller, subject_id, changes.model_dump(exclude_unset=True))


@router.delete("/subjects/{subject_id}", status_code=204)
@allow("admin")
def erase_subject(call: Call, subject_id: UUID) -> None:
    """They are unknown at once, and every trace is gone when /model is no longer `training`."""
    people.erase(call.site.gallery, call.caller, subject_id)


@router.get(
    "/subjects/{subject_id}/images/{image_id}",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}, "image/png": {}}}},
)
@allow("admin")
def show_image(call: Call, subject_id: UUID, image_id: UUID) -> Response:
    """The face as it is stored."""
    with call.site.database.connect() as connection:
        face = photos.face(connection, subject_id, image_id)
    return Response(face, media_type="image/png" if face.startswith(b"\x89PNG") else "image/jpeg")


@router.delete("/subjects/{subject_id}/images/{image_id}", status_code=204)
@allow("admin")
def erase_image(call: Call, subject_id: UUID, image_id: UUID) -> None:
    people.erase_photo(call.site.gallery, call.caller, subject_id, image_id)

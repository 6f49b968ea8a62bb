"""Faces from doors: those kept of denials, and one live from a camera."""

import asyncio
from typing import Annotated, Any
from uuid import UUID

from fastapi import Path, Response
from pydantic import Field

from app.access import captures, denials
from app.api.fields import Body
from app.api.guard import Call, allow, guarded_router
from app.api.routes.subjects import FACE, Enrolled, face_file
from app.problems import Problem

POLL_SECONDS = 0.1

router = guarded_router("faces from doors")
EventId = Annotated[int, Path(ge=0, lt=2**63)]


class Owner(Body):
    subject_id: UUID
    force: bool = Field(False, description="Skip the guard against mixed-up identities")


@router.get("/audit/{event_id}/face", response_class=Response, responses=FACE)
@allow("admin")
def show_denied_face(call: Call, event_id: EventId) -> Response:
    """The face of a denial, if its door has kept it. Looking at it is an event."""
    return face_file(denials.view_face(call.site.database, call.caller, event_id))


@router.delete("/audit/{event_id}/face", status_code=204)
@allow("admin")
def erase_denied_face(call: Call, event_id: EventId) -> None:
    denials.erase_face(call.site.gallery, call.caller, event_id)


@router.post("/audit/{event_id}/face/enroll", status_code=201, response_model=Enrolled)
@allow("admin", lane="enrol")
def enroll_denied_face(call: Call, event_id: EventId, owner: Owner) -> Any:
    """Make it a photo of this person, under the checks of /enroll. The door then no longer keeps it."""
    done = denials.enrol_face(call.site.gallery, call.caller, event_id, owner.subject_id, force=owner.force)
    return Enrolled.of(done, done.revision)


@router.post("/doors/{door_id}/capture", response_class=Response, responses=FACE)
@allow("admin")
async def capture_face(call: Call, door_id: UUID) -> Response:
    """The next face that looks at the door's camera, within 20 seconds, to be sent to /enroll."""
    database, run = call.site.database, call.site.lanes["records"].run
    capture_id = await run(captures.ask, database, call.caller, door_id)
    try:
        async with asyncio.timeout(captures.PATIENCE.total_seconds()):
            while not (face := await run(captures.face, database, capture_id)):
                await asyncio.sleep(POLL_SECONDS)
    except TimeoutError:
        detail = (
            "No face that is fit to enrol came from this door. Check that its kiosk runs,"
            " and have the person stand there alone, in good light, and look at the camera."
        )
        raise Problem(409, "nobody_at_door", detail) from None
    finally:
        await run(captures.end, database, capture_id)
        call.site.judge.note_faces_deleted()
    return face_file(face)

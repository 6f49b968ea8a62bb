"""Single attempts, for a program that decides for itself when somebody has come."""

from datetime import datetime
from uuid import UUID

from fastapi import UploadFile
from pydantic import BaseModel, Field

from app.access.attempts import AttemptOutcome, Progress
from app.access.evidence import Prompt
from app.access.opening import LockAnswer
from app.api.fields import Body, Line
from app.api.guard import Call, allow, guarded_router
from app.api.routes.doors import fire_lock
from app.api.routes.recognition import ONE_PHOTO

router = guarded_router("kiosk")


class NewAttempt(Body):
    badge: Line | None = Field(None, description="A card number; the face must then be its holder's")


class Attempt(BaseModel):
    """It never holds a reason or a score, and names the person only when granted."""

    id: UUID
    outcome: AttemptOutcome
    prompt: Prompt | None
    face_seen: bool = Field(description="In the last frame")
    expires_at: datetime
    subject: str | None = None
    display_name: str | None = None
    lock: LockAnswer | None = None


@router.post("/attempts", status_code=201)
@allow("kiosk")
def open_attempt(call: Call, new: NewAttempt | None = None) -> Attempt:
    """For a program that tells one visit from the next by itself. Others use /doorway/frames.

    An attempt waits 30 seconds for somebody to come, and lasts 30 more from then. It belongs to the key that
    opened it. If nobody looked at the camera, it is not recorded. A paused door answers 429 `cooldown`.
    """
    return _told(call.site.attempts.open(call.caller, new.badge if new else None))


@router.post("/attempts/{attempt_id}/frames")
@allow("kiosk", lane="faces", max_bytes=ONE_PHOTO)
async def send_frame(call: Call, attempt_id: UUID, image: UploadFile) -> Attempt:
    """Send frames one at a time until the outcome is no longer `pending`. A grant fires the door's lock.

    Show the person each `prompt`. A frame for a denied or expired attempt answers `denied`, and one for a
    granted attempt 409.
    """
    site = call.site
    progress = await site.lanes["faces"].run(site.attempts.see, call.caller, attempt_id, await image.read())
    answer = _told(progress)
    if grant := progress.grant:
        answer.subject, answer.display_name = grant.person.subject, grant.person.display_name
        answer.lock = (await fire_lock(call, grant.door, grant.person.id, attempt_id)).lock
    return answer


@router.delete("/attempts/{attempt_id}", status_code=204)
@allow("kiosk")
def abandon_attempt(call: Call, attempt_id: UUID) -> None:
    """End it as denied, unless it has ended already."""
    call.site.attempts.abandon(call.caller, attempt_id)


def _told(progress: Progress) -> Attempt:
    return Attempt.model_validate(progress, from_attributes=True)

"""What a kiosk calls: it sends what its camera sees, and shows what it is told to."""

from contextlib import suppress
from typing import Annotated
from uuid import UUID

from fastapi import Form, UploadFile
from pydantic import BaseModel, Field

from app.access import presence
from app.access.attempts import AttemptOutcome
from app.access.doorway import REARM_SECONDS, Screen, result_of_grant
from app.access.judge import door_of
from app.access.opening import LockAnswer
from app.access.visits import Frame, Reply
from app.api.fields import Body, Line, Name
from app.api.guard import Call, allow, guarded_router
from app.api.routes.doors import fire_lock
from app.api.routes.keys import Me, describe_caller
from app.api.routes.recognition import ONE_PHOTO
from app.problems import Problem

router = guarded_router("kiosk")


class Doorway(BaseModel):
    """It never holds a reason or a score, and names the person only when granted."""

    show: Screen
    retry_after: int | None = Field(None, description="The seconds left, while the door is paused")
    attempt: UUID | None = None
    outcome: AttemptOutcome | None = Field(
        None, description="Of `attempt`. It may be told again: act on it once"
    )
    subject: str | None = None
    display_name: str | None = None
    lock: LockAnswer | None = None


class PinEntry(Body):
    badge: Name
    pin: Name


@router.post("/heartbeat")
@allow("kiosk")
def heartbeat(call: Call) -> Me:
    """As /me, and marks the door as seen. If the door in the answer has `pin`, offer a keypad."""
    presence.heartbeat(call.site.database, door_of(call.caller))
    return describe_caller(call)


@router.post("/doorway/frames")
@allow("kiosk", lane="faces", max_bytes=ONE_PHOTO)
async def watch(
    call: Call,
    image: UploadFile,
    badge: Annotated[Line | None, Form(description="If one was read since the last frame")] = None,
    interval: Annotated[
        float | None, Form(ge=0, allow_inf_nan=False, description="Seconds since the last answered frame")
    ] = None,
    rearm: Annotated[
        float, Form(ge=0, le=3600, description="Seconds that a person must be gone before a new visit")
    ] = REARM_SECONDS,
) -> Doorway:
    """Send frames one at a time, for as long as the kiosk runs. A grant fires the door's lock.

    Send five or more a second, not mirrored, and give each kiosk its own key. `show` is what to tell the
    person; while it is `granted` or `lingering`, two frames a second are enough. An `outcome` is told again
    while they stay, so act once on each `attempt`. The rules:

    - Somebody is at the door when their face is 18% of the picture's shorter side and 56 pixels, and not at
      its edge. They get one attempt when they look at the camera for three frames, which decide who it is.
    - A covered face that is not recognised is asked once to uncover, and has 8 seconds for it.
    - The challenge comes next. A stranger is prompted like anybody else, and is denied only at the end.
    - A grant reads the door, the key and the person again, and is on disk before the lock is called.
    - A visit ends when the doorway has been empty for `rearm` seconds, when others have stood there for 10,
      or after 30 seconds without a frame. Time in which the camera or the server is away is not empty time.
    - A visit gets up to two more attempts if the lock refused or could not be reached, if an attempt was
      broken off, or if an unknown face is recognised within 5 seconds or on uncovering. A lock that is only
      silent may have opened, so it is not called again.
    - A badge waits 10 seconds for a face. Reading it again changes nothing; another starts a new attempt.
    - Towards a pause of the door a visit counts once, and not at all if the person just walked off.
    """
    site, frame = call.site, Frame(await image.read(), badge, interval, rearm)
    reply = await site.lanes["faces"].run(site.visits.see, call.caller, frame)
    answer = _told(reply)
    if grant := reply.grant:
        opening = await fire_lock(call, grant.door, grant.person.id, grant.attempt_id)
        answer.show, answer.lock = result_of_grant(opening.lock), opening.lock
        with suppress(Problem):  # the grant stands, and is not made again
            await site.lanes["records"].run(site.visits.note_opening, call.caller, grant, opening)
    return answer


@router.post("/doorway/pin")
@allow("kiosk", lane="faces")
async def try_pin(call: Call, entry: PinEntry) -> Doorway:
    """A badge and PIN in place of a face. It is decided at once, and a grant fires the door's lock."""
    reply = await call.site.lanes["faces"].run(call.site.visits.try_pin, call.caller, entry.badge, entry.pin)
    if reply.pause:
        return Doorway(show="cooldown", retry_after=reply.pause)
    if not (grant := reply.grant):
        return Doorway(show="denied", attempt=reply.attempt_id, outcome="denied")
    opening = await fire_lock(call, grant.door, grant.person.id, grant.attempt_id)
    return Doorway(
        show=result_of_grant(opening.lock),
        attempt=grant.attempt_id,
        outcome="granted",
        subject=grant.person.subject,
        display_name=grant.person.display_name,
        lock=opening.lock,
    )


@router.delete("/doorway")
@allow("kiosk")
def stop_watching(call: Call) -> Doorway:
    """Forget who is at the door. An attempt that is under way ends as denied."""
    return _told(Reply("idle", decided=call.site.visits.leave(call.caller, door_of(call.caller))))


def _told(reply: Reply) -> Doorway:
    answer = Doorway(show=reply.screen, retry_after=reply.pause or None)
    if reply.pending:
        answer.attempt, answer.outcome = reply.pending, "pending"
    elif (visit := reply.decided) and not visit.is_granted:
        answer.attempt, answer.outcome = visit.attempt_id, "denied"
    elif visit and (person := reply.person):
        answer.attempt, answer.outcome, answer.lock = visit.attempt_id, "granted", visit.lock or "failed"
        answer.subject, answer.display_name = person.subject, person.display_name
    return answer

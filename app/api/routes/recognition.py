"""Who is this, and is this who they say? Each role sees only its share of the answer."""

import math
from base64 import b64encode
from typing import Annotated, Any, Literal
from uuid import UUID

import cv2
from fastapi import Form, Query, Response, UploadFile
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from app import metrics
from app.access import decisions
from app.api.fields import Name
from app.api.guard import JSON_BYTES, Call, allow, guarded_router
from app.api.limits import Lane
from app.faces import MAX_PHOTO_BYTES, Face
from app.faces.crowd import MAX_FACES
from app.recognition import Method

ONE_PHOTO = MAX_PHOTO_BYTES + JSON_BYTES
UNCOMPRESSED = (cv2.IMWRITE_PNG_COMPRESSION, 0, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)

router = guarded_router("recognition")

WithImages = Annotated[bool, Query(description="Include X, DZ, E and the cover as base64 PNGs")]


class Candidate(BaseModel):
    subject: str
    subject_id: UUID
    display_name: str | None
    score: float


class FoundFace(BaseModel):
    box: list[float] = Field(description="x, y, width and height in the upright photo")
    landmarks: list[list[float]]


class Identification(BaseModel):
    decision: Literal["match", "unknown"]
    subject: str | None
    subject_id: UUID | None
    display_name: str | None
    reason: str | None = Field(description="Why it is unknown. Admin keys only.")
    score: float | None
    threshold: float
    candidates: list[Candidate] | None = Field(
        None, description="Best first. Admin keys only.", exclude_if=lambda candidates: candidates is None
    )
    occlusion: float
    face: FoundFace
    aligned_image: str | None = Field(None, description="X")
    recovered_image: str | None = Field(None, description="DZ")
    error_image: str | None = Field(None, description="128 + E/2")
    cover_image: str | None = Field(None, description="White where the face is hidden")
    model_version: int
    faces_seen: int = Field(description="In the whole photo. Small ones count only with `faces=all`")
    faces: list["Identification"] | None = Field(
        None,
        description=f"With `faces=all`: the answer for each of up to {MAX_FACES} faces, largest first",
        exclude_if=lambda faces: faces is None,
    )


@router.post("/identify", response_model=Identification)
@allow("admin", "enroller", "kiosk", lane="faces", max_bytes=ONE_PHOTO)
async def identify(
    call: Call,
    image: UploadFile,
    images: WithImages = True,
    method: Method = "fused",
    faces: Annotated[Literal["nearest", "all"], Query(description="`all` adds the list `faces`")] = "nearest",
) -> Response:
    """Say whose is the nearest face in a photo. This fires no lock, and ignores doors' groups and hours.

    DZ is an enrolled person's face, and a score would guide an impostor. So enrollers and kiosks get `score`,
    `recovered_image`, `error_image`, `cover_image` and a crop's `occlusion` only with a match. The images are
    grey PNGs of one size. Only admins may choose a `method`.

    | `reason` | Meaning |
    |---|---|
    | `empty_gallery` | Nobody is enrolled |
    | `below_threshold` | Nobody scored high enough |
    | `too_close` | Two people were too close to call |
    | `covered` | Too little of the face was visible |
    | `no_consent`, `suspended`, `expired`, `not_started`, `erased` | Recognised, but may not match |

    `faces=all` also finds small faces: down to 20 pixels wide, or a 64th of the longer side of a photo over
    1,280 pixels. Each is decided alone and is an event, so ten strangers have ten chances of a false match.
    The rest of the answer is still about the nearest face. These requests never wait in the doors' queue.
    """
    gallery = call.site.gallery

    def nearest() -> Response:
        return _json(_identify(call, gallery.find_face(image.file.read()), method, images))

    def every() -> Response:
        answers = [_identify(call, face, method, images) for face in gallery.find_faces(image.file.read())]
        by_size = sorted(answers, key=lambda answer: -math.prod(answer.face.box[2:]))
        return _json(answers[0].model_copy(update={"faces": by_size}))

    if faces == "all":
        return await _lane(call, method, "crowds").run(every)
    return await _lane(call, method).run(nearest)


@router.post("/verify", response_model=Identification)
@allow("admin", "enroller", "kiosk", lane="faces", max_bytes=ONE_PHOTO)
async def verify(
    call: Call,
    subject: Annotated[Name, Form()],
    image: UploadFile,
    images: WithImages = True,
    method: Method = "fused",
) -> Response:
    """Say whether a photo shows the named person. The answer is as for /identify.

    For a label that nobody has, a kiosk gets `unknown`, and other roles 404.
    """

    def check() -> Response:
        claimed = decisions.claimed_by(call.site.database, call.caller, subject)
        return _json(_identify(call, call.site.gallery.find_face(image.file.read()), method, images, claimed))

    return await _lane(call, method).run(check)


def _lane(call: Call, method: Method, usual: str = "faces") -> Lane:
    """LH-ESRC may have to train first, so the papers' methods keep off the doors' threads."""
    if method == "fused":
        return call.site.lanes[usual]
    call.require_admin("choose the method")
    return call.site.lanes["research"]


def _identify(
    call: Call, face: Face, method: Method, with_images: bool, claimed: UUID | None = None
) -> Identification:
    gallery, is_admin = call.site.gallery, call.caller.role == "admin"
    probe = gallery.probe(face, two_cores=call.site.has_idle_core)
    answer = gallery.identify(probe, call.caller.revision, method, claimed, draw=with_images)
    answer, people = decisions.decide(call.site.database, call.caller, answer, claimed)
    person = people[answer.match] if answer.match else None
    # DZ is an enrolled person's face, and a score would guide an impostor towards one.
    # So would whatever else was fitted to the nearest person.
    in_full = is_admin or person is not None
    pictures = vars(answer.pictures) if in_full and answer.pictures else {"aligned": probe.grey.round()}
    with metrics.PICTURES.time():
        images: dict[str, Any] = {
            f"{name}_image": _png(each) for name, each in pictures.items() if with_images
        }
    candidates = [
        Candidate(subject=who.subject, subject_id=who.id, display_name=who.display_name, score=score)
        for id, score in answer.scores.items()
        if (who := people.get(id))
    ]
    return Identification(
        decision="match" if person else "unknown",
        subject=person.subject if person else None,
        subject_id=person.id if person else None,
        display_name=person.display_name if person else None,
        reason=answer.reason if is_admin else None,
        score=answer.score if in_full else None,
        threshold=answer.threshold,
        candidates=candidates if is_admin else None,
        occlusion=answer.occlusion if in_full else probe.occlusion,
        face=FoundFace(box=list(face.box), landmarks=face.landmarks.tolist()),
        model_version=answer.model_version,
        faces_seen=face.faces_seen,
        **images,
    )


def _json(answer: Identification) -> Response:
    """Made on the lane's thread: FastAPI would check and write it on the event loop."""
    return Response(answer.model_dump_json(), media_type="application/json")


def _png(pixels: NDArray[Any]) -> str:
    return b64encode(cv2.imencode(".png", pixels.astype("uint8"), UNCOMPRESSED)[1].tobytes()).decode()

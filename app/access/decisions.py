"""From one photo to a recorded decision: /identify and /verify."""

from dataclasses import dataclass
from uuid import UUID, uuid4

from app import metrics
from app.access.keys import Caller
from app.access.rules import bar_on
from app.faces import Face
from app.gallery.gallery import Gallery, Sighting
from app.recognition import Method
from app.store import audit, subjects
from app.store.tables import Record, now


@dataclass(frozen=True)
class Decision:
    sighting: Sighting
    person: Record | None  # who matched
    reason: str | None  # why nobody did
    candidates: list[tuple[Record, float]]


def identify(gallery: Gallery, caller: Caller, photo: bytes, method: Method) -> Decision:
    return _decide(gallery, caller, "identify", gallery.find_face(photo), method, None)


def identify_all(gallery: Gallery, caller: Caller, photo: bytes, method: Method) -> list[Decision]:
    """The nearest face first. Each is decided and recorded as if it had come alone."""
    return [_decide(gallery, caller, "identify", face, method, None) for face in gallery.find_faces(photo)]


def verify(gallery: Gallery, caller: Caller, photo: bytes, method: Method, label: str) -> Decision:
    with gallery.database.connect() as connection:
        person = subjects.by_label(connection, label)
    if person is None and caller.role != "kiosk":
        raise subjects.missing()
    # A kiosk may not learn who is enrolled, so a label that nobody has takes the same course as any other.
    return _decide(
        gallery, caller, "verify", gallery.find_face(photo), method, person.id if person else uuid4()
    )


def _decide(
    gallery: Gallery, caller: Caller, action: str, face: Face, method: Method, claimed: UUID | None
) -> Decision:
    sighting = gallery.identify(face, caller.revision, method, claimed)
    finding = sighting.finding
    concerned = finding.match or claimed
    shown = finding.scores if caller.role == "admin" else {}
    with metrics.RECORD.time(), gallery.database.write(durable=False) as connection:
        wanted = {*shown, concerned} if concerned else set(shown)
        people = subjects.standing(connection, wanted) if wanted else {}
        reason = bar_on(people.get(finding.match), now()) if finding.match else finding.reason
        person = people[finding.match] if finding.match and not reason else None
        outcome = "match" if person else "unknown"
        audit.record(
            connection,
            caller,
            action,
            subject_id=concerned if concerned in people else None,
            door_id=caller.door_id,
            outcome=outcome,
            reason=reason,
            score=finding.score,
        )
    metrics.DECISIONS.labels(action, outcome).inc()
    return Decision(
        sighting, person, reason, [(people[id], score) for id, score in shown.items() if id in people]
    )

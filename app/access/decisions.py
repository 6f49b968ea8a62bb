"""From what recognition says of a photo to a recorded decision: /identify and /verify."""

from dataclasses import replace
from uuid import UUID, uuid4

from app import metrics
from app.access.keys import Caller
from app.access.rules import bar_on
from app.recognition import Answer
from app.store import audit, subjects
from app.store.database import Database
from app.store.tables import Record, now


def claimed_by(database: Database, caller: Caller, label: str) -> UUID:
    with database.connect() as connection:
        person = subjects.by_label(connection, label)
    if person is None and caller.role != "kiosk":
        raise subjects.missing()
    # A kiosk may not learn who is enrolled, so a label that nobody has takes the same course as any other.
    return person.id if person else uuid4()


def decide(
    database: Database, caller: Caller, answer: Answer, claimed: UUID | None
) -> tuple[Answer, dict[UUID, Record]]:
    """The answer, with no match if that person is barred; and the people in it whom the caller may see."""
    action, concerned = "verify" if claimed else "identify", answer.match or claimed
    shown = answer.scores if caller.role == "admin" else {}
    with metrics.RECORD.time(), database.write(durable=False) as connection:
        wanted = {*shown, concerned} if concerned else set(shown)
        people = subjects.in_brief(connection, wanted) if wanted else {}
        if answer.match and (bar := bar_on(people.get(answer.match), now())):
            answer = replace(answer, match=None, reason=bar)
        outcome = "match" if answer.match else "unknown"
        audit.record(
            connection,
            caller,
            action,
            subject_id=concerned if concerned in people else None,
            door_id=caller.door_id,
            outcome=outcome,
            reason=answer.reason,
            score=answer.score,
        )
    metrics.DECISIONS.labels(action, outcome).inc()
    return answer, people

"""Single attempts, for a program that opens each one itself, feeds it frames, and is answered once."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from app.access.doors import require_passable
from app.access.evidence import Evidence, Prompt
from app.access.glimpse import Lookout
from app.access.judge import Grant, Judge, claim_of, door_of
from app.access.keys import Caller
from app.problems import Problem
from app.store import attempts, clock, doors
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record, now

LIFETIME = timedelta(seconds=30)  # to come to the door, and as long again from then on
KEPT = timedelta(minutes=1)  # after expiry, so that a late frame is told how it ended

AttemptOutcome = Literal["pending", "granted", "denied"]


@dataclass(frozen=True)
class Progress:
    id: UUID
    outcome: AttemptOutcome
    expires_at: datetime
    prompt: Prompt | None = None
    face_seen: bool = False
    grant: Grant | None = None


class Attempts:
    def __init__(self, database: Database, lookout: Lookout, judge: Judge) -> None:
        self._database = database
        self._lookout = lookout
        self._judge = judge

    def open(self, caller: Caller, badge: str | None) -> Progress:
        with self._database.write(durable=False) as connection:
            door = doors.get(connection, door_of(caller), lock=True)
            if seconds := self._judge.cooldown.seconds_left(door):
                detail = f"Several attempts were denied. Try again in {seconds} seconds."
                raise Problem(429, "cooldown", detail, retry_after=seconds)
            require_passable(door.challenge, self._lookout.input)
            if door.badge and not badge:
                raise Problem(422, "badge_required", "This door asks for a badge number.")
            claim = claim_of(connection, door, badge) if badge else None
            evidence = Evidence.at(door, claim)
            attempt = attempts.create(
                connection,
                door_id=door.id,
                key_id=caller.key_id,
                evidence=evidence.model_dump(mode="json"),
                expires_at=now() + LIFETIME,
            )
        return Progress(attempt.id, "pending", attempt.expires_at, evidence.prompt)

    def see(self, caller: Caller, attempt_id: UUID, frame: bytes) -> Progress:
        attempt = self._own(caller, attempt_id)
        if attempt.outcome == "granted":
            raise Problem(409, "attempt_over", "This attempt has been used. Open another.")
        if attempt.outcome == "denied" or not _time_left(attempt):
            self._cut_short(caller, attempt, "timed_out")
            return Progress(attempt.id, "denied", attempt.expires_at)

        evidence = Evidence.model_validate(attempt.evidence)
        has_begun = evidence.seen_at is not None
        seconds = (LIFETIME - _time_left(attempt)).total_seconds() if has_begun else 0
        glimpse = self._lookout.glimpse(frame, caller.revision, for_turns=evidence.wants_challenge)
        evidence.see(glimpse, seconds)
        face_seen = glimpse.face is not None
        if evidence.seen_at is None:  # an idle kiosk costs no write
            return Progress(attempt.id, "pending", attempt.expires_at, evidence.prompt, face_seen)
        if evidence.is_complete:
            grant = self._decide(caller, attempt, evidence)
            return Progress(
                attempt.id, "granted" if grant else "denied", attempt.expires_at, None, face_seen, grant
            )
        expires_at = attempt.expires_at if has_begun else now() + LIFETIME
        with self._database.write(durable=False) as connection:
            attempts.advance(
                connection, attempt, evidence=evidence.model_dump(mode="json"), expires_at=expires_at
            )
        return Progress(attempt.id, "pending", expires_at, evidence.prompt, face_seen)

    def abandon(self, caller: Caller, attempt_id: UUID) -> None:
        self._cut_short(caller, self._own(caller, attempt_id), "abandoned")

    def sweep(self) -> None:
        """Deny the attempts that have run out, and forget old ones."""
        with self._database.connect() as connection:
            expired = attempts.expired(connection, LIFETIME)
        for attempt in (attempt for attempt in expired if attempt.outcome == "pending"):
            with suppress(Problem):  # its door was removed meanwhile, or the next sweep will do it
                self._cut_short(Actor(attempt.key_id), attempt, "timed_out")
        if old := [
            a.id for a in expired if a.outcome != "pending" and not clock.time_left(a.expires_at, KEPT)
        ]:
            with self._database.write(durable=False) as connection:
                attempts.remove(connection, old)

    def _own(self, caller: Caller, attempt_id: UUID) -> Record:
        with self._database.connect() as connection:
            return attempts.get(connection, attempt_id, caller.key_id)

    def _decide(self, caller: Caller, attempt: Record, evidence: Evidence) -> Grant | None:
        with self._database.write() as connection:
            door = doors.get(connection, attempt.door_id, lock=True)
            evidence.failure = evidence.failure or (None if _time_left(attempt) else "timed_out")
            grant = self._judge.decide(connection, caller, door, attempt.id, evidence)
            attempts.advance(connection, attempt, outcome="granted" if grant else "denied", evidence=None)
        self._judge.note_faces_deleted()
        return grant

    def _cut_short(self, actor: Actor, attempt: Record, why: str) -> None:
        with self._database.write(durable=False) as connection:
            door = doors.get(connection, attempt.door_id, lock=True)
            attempt = attempts.get(connection, attempt.id, attempt.key_id, lock=True)
            if attempt.outcome != "pending":
                return
            attempts.advance(connection, attempt, outcome="denied", evidence=None)
            evidence = Evidence.model_validate(attempt.evidence)
            if evidence.appearance is None:  # nobody stood there and looked
                return
            self._judge.cut_short(connection, actor, door, attempt.id, evidence, why)
        self._judge.note_faces_deleted()


def _time_left(attempt: Record) -> timedelta:
    return clock.time_left(attempt.expires_at - LIFETIME, LIFETIME)

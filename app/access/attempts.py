"""Door attempts: opened by a kiosk, fed frames, and decided once."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import Connection

from app import metrics
from app.access.challenge import Challenge, Prompt
from app.access.cooldown import Cooldown
from app.access.evidence import Evidence
from app.access.keys import Caller
from app.access.rules import bar_at
from app.faces import Face
from app.gallery.gallery import Gallery
from app.problems import Problem
from app.store import attempts, audit, doors, keys, subjects
from app.store.audit import Actor
from app.store.tables import Record, now

LIFETIME = timedelta(seconds=30)  # to show a face, and as long again from then on
KEPT = timedelta(minutes=1)  # after expiry, so that a late frame is told how it ended

Outcome = Literal["pending", "granted", "denied"]


@dataclass(frozen=True)
class Grant:
    door: Record
    person: Record


@dataclass(frozen=True)
class Progress:
    id: UUID
    outcome: Outcome
    expires_at: datetime
    prompt: Prompt | None = None
    face_seen: bool = False
    grant: Grant | None = None


def door_of(caller: Caller) -> UUID:
    if caller.door_id is None:
        raise Problem(403, "forbidden", "This key belongs to no door. Pair the kiosk again.")
    return caller.door_id


class Attempts:
    def __init__(self, gallery: Gallery, time_zone: tzinfo, cooldown: Cooldown) -> None:
        self._gallery = gallery
        self._database = gallery.database
        self._time_zone = time_zone
        self._cooldown = cooldown
        self._picture_in_log = False

    def open(self, caller: Caller, badge: str | None) -> Progress:
        with self._database.write(durable=False) as connection:
            door = doors.get(connection, door_of(caller), lock=True)
            if seconds := self._cooldown.seconds_left(door):
                detail = f"Several attempts were denied. Try again in {seconds} seconds."
                raise Problem(429, "cooldown", detail, retry_after=seconds)
            if door.badge and not badge:
                raise Problem(422, "badge_required", "This door asks for a badge number. Send it as `badge`.")
            evidence = Evidence(challenge=Challenge.draw() if door.challenge else None, claimed=None)
            if badge:
                holder = subjects.by_label(connection, badge)
                evidence.claimed, evidence.refusal = (
                    (holder.id, None) if holder else (uuid4(), "unknown_badge")
                )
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
        if attempt.outcome == "denied" or attempt.expires_at <= now():
            self._cut_short(caller, attempt, "timed_out")
            return Progress(attempt.id, "denied", attempt.expires_at)

        before, face = Evidence.model_validate(attempt.evidence), self._face_in(frame)
        if face is None and not before.face_seen:  # an idle kiosk costs no write
            return Progress(attempt.id, "pending", attempt.expires_at, before.prompt)
        evidence = before.see(
            face, lambda face, claimed: self._gallery.identify(face, caller.revision, claimed=claimed)
        )
        if evidence.is_complete:
            grant = self._decide(caller, attempt, evidence)
            outcome: Outcome = "granted" if grant else "denied"
            return Progress(attempt.id, outcome, attempt.expires_at, None, face is not None, grant)
        expires_at = attempt.expires_at if before.face_seen else now() + LIFETIME
        with self._database.write(durable=False) as connection:
            attempts.advance(
                connection, attempt, evidence=evidence.model_dump(mode="json"), expires_at=expires_at
            )
        return Progress(attempt.id, "pending", expires_at, evidence.prompt, face is not None)

    def abandon(self, caller: Caller, attempt_id: UUID) -> None:
        self._cut_short(caller, self._own(caller, attempt_id), "abandoned")

    def sweep(self) -> None:
        """Deny the attempts that have run out, forget old ones, and leave none of their pictures on disk."""
        with self._database.connect() as connection:
            expired = attempts.expired(connection, now())
        for attempt in (attempt for attempt in expired if attempt.outcome == "pending"):
            with suppress(Problem):  # its door was removed meanwhile, or the next sweep will do it
                self._cut_short(Actor(attempt.key_id), attempt, "timed_out")
        if old := [a.id for a in expired if a.outcome != "pending" and a.expires_at < now() - KEPT]:
            with self._database.write(durable=False) as connection:
                attempts.remove(connection, old)
        if self._picture_in_log:
            self._picture_in_log = False  # first, because another attempt may end meanwhile
            if not self._database.empty_log():
                self._picture_in_log = True

    def _own(self, caller: Caller, attempt_id: UUID) -> Record:
        with self._database.connect() as connection:
            return attempts.get(connection, attempt_id, caller.key_id)

    def _face_in(self, frame: bytes) -> Face | None:
        try:
            return self._gallery.find_face(frame)
        except Problem as problem:
            if problem.code == "no_face":
                return None
            raise

    def _decide(self, caller: Caller, attempt: Record, evidence: Evidence) -> Grant | None:
        """The door, the key and the person are read afresh and held until the decision is on disk."""
        with self._database.write() as connection:
            door = doors.get(connection, attempt.door_id, lock=True)
            key = keys.hold(connection, caller.key_id)
            person = subjects.hold(connection, evidence.person) if evidence.person else None
            reason = (
                evidence.objection
                or self._lapse(attempt, evidence, door, key)
                or bar_at(door, person, now().astimezone(self._time_zone))
            )
            self._conclude(connection, caller, attempt, door, evidence, reason)
        return Grant(door, person) if person and not reason else None

    def _lapse(self, attempt: Record, evidence: Evidence, door: Record, key: Record | None) -> str | None:
        """What has changed since the attempt was opened that forbids a grant."""
        if key is None or key.revoked_at:
            return "key_revoked"
        if attempt.expires_at <= now():
            return "timed_out"
        if (door.challenge and not evidence.challenge) or (door.badge and not evidence.claimed):
            return "door_changed"
        return "cooldown" if self._cooldown.seconds_left(door) else None

    def _cut_short(self, actor: Actor, attempt: Record, reason: str) -> None:
        with self._database.write(durable=False) as connection:
            door = doors.get(connection, attempt.door_id, lock=True)
            attempt = attempts.get(connection, attempt.id, attempt.key_id, lock=True)
            if attempt.outcome == "pending":
                evidence = Evidence.model_validate(attempt.evidence)
                self._conclude(connection, actor, attempt, door, evidence, evidence.refusal or reason)

    def _conclude(
        self,
        connection: Connection,
        actor: Actor,
        attempt: Record,
        door: Record,
        evidence: Evidence,
        reason: str | None,
    ) -> None:
        outcome = "denied" if reason else "granted"
        attempts.advance(connection, attempt, outcome=outcome, evidence=None)
        if not evidence.face_seen:
            return
        if evidence.challenge:
            self._picture_in_log = True
        doors.change(connection, door.id, **self._cooldown.counted(door, granted=not reason))
        claimed = None if evidence.refusal == "unknown_badge" else evidence.claimed
        audit.note(
            connection,
            actor,
            "attempt",
            subject_id=evidence.person or claimed,
            door_id=door.id,
            target_id=attempt.id,
            outcome=outcome,
            reason=reason,
            score=evidence.verdict.score if evidence.verdict else None,
        )
        metrics.DECISIONS.labels("attempt", outcome).inc()

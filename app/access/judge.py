"""Deciding an attempt, and putting the decision on record."""

from dataclasses import dataclass
from datetime import tzinfo
from uuid import UUID, uuid5

from sqlalchemy import Connection

from app import metrics
from app.access import badges, denials, pins
from app.access.cooldown import Cooldown
from app.access.evidence import Claim, Evidence
from app.access.keys import Caller
from app.access.rules import SiteTime, bar_at
from app.problems import Problem
from app.store import audit, keys, subjects
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record, now
from kiosk.names import folded


@dataclass(frozen=True)
class Grant:
    attempt_id: UUID
    door: Record
    person: Record


def door_of(caller: Caller) -> UUID:
    if caller.door_id is None:
        raise Problem(403, "forbidden", "This key belongs to no door. Pair the kiosk again.")
    return caller.door_id


def claim_of(connection: Connection, door: Record, badge: str) -> Claim:
    if holder := badges.holder(connection, badge):
        return Claim(person=holder.id, badge=folded(badge))
    return Claim(person=uuid5(door.id, badge))


class Judge:
    """Its callers hold the door's row, in the transaction that also ends the attempt."""

    def __init__(self, database: Database, time_zone: tzinfo, cooldown: Cooldown) -> None:
        self.cooldown = cooldown
        self._database = database
        self._time_zone = time_zone
        self._faces_in_log = False

    def decide(
        self,
        connection: Connection,
        caller: Caller,
        door: Record,
        attempt_id: UUID,
        evidence: Evidence,
        *,
        is_retry: bool = False,
    ) -> Grant | None:
        """The key and the person are read afresh, and held until the decision is on disk."""
        key = keys.hold(connection, caller.key_id)
        person = subjects.hold(connection, evidence.person) if evidence.person else None
        reason = (
            evidence.refusal
            or evidence.failure
            or self._lapse(evidence, door, key)
            or (_bar_on_badge(connection, evidence.claim) if person and evidence.claim else None)
            or bar_at(door, person, self._site_time(connection))
        )
        _record(connection, caller, door, attempt_id, evidence, reason)
        if not (reason and (is_retry or evidence.walked_off)):
            self.cooldown.count(connection, door, granted=not reason)
        return Grant(attempt_id, door, person) if person and not reason else None

    def decide_by_pin(
        self,
        connection: Connection,
        caller: Caller,
        door: Record,
        attempt_id: UUID,
        claim: Claim,
        proven: str | None,
    ) -> Grant | None:
        """`proven` is the stored PIN that the typed one was found to match. It may have changed since."""
        key = keys.hold(connection, caller.key_id)
        person = subjects.hold(connection, claim.person, to_change=True)
        is_right = bool(person and proven and proven == person.pin)
        reason = self._interruption(door, key) or _bar_on_badge(connection, claim)
        if person and person.pin and person.wrong_pins < pins.TRIES and not reason:
            subjects.change(connection, person.id, {"wrong_pins": 0 if is_right else person.wrong_pins + 1})
            reason = None if is_right else "wrong_pin"
        if person and is_right:
            denials.spare_pin_user(connection, door, person)
        reason = reason or bar_at(door, person, self._site_time(connection), "pin")
        outcome = "denied" if reason else "granted"
        audit.note(
            connection,
            caller,
            "attempt",
            subject_id=person and person.id,
            door_id=door.id,
            target_id=attempt_id,
            outcome=outcome,
            reason=reason or "by_pin",
        )
        metrics.DECISIONS.labels("attempt", outcome).inc()
        self.cooldown.count(connection, door, granted=not reason)
        return Grant(attempt_id, door, person) if person and is_right and not reason else None

    def cut_short(
        self,
        connection: Connection,
        actor: Actor,
        door: Record,
        attempt_id: UUID,
        evidence: Evidence,
        why: str,
    ) -> None:
        _record(connection, actor, door, attempt_id, evidence, evidence.refusal or why)
        if not evidence.walked_off:
            self.cooldown.count(connection, door, granted=False)

    def note_faces_deleted(self) -> None:
        self._faces_in_log = True

    def sweep(self) -> None:
        """Leave nothing of those faces in the database's write-ahead log."""
        if self._faces_in_log:
            self._faces_in_log = False  # first, because another attempt may end meanwhile
            if not self._database.empty_log():
                self._faces_in_log = True

    def _site_time(self, connection: Connection) -> SiteTime:
        return SiteTime.read(connection, self._time_zone, now())

    def _lapse(self, evidence: Evidence, door: Record, key: Record | None) -> str | None:
        """What has changed since the attempt began that forbids a grant."""
        if (door.challenge and not evidence.wants_challenge) or (door.badge and not evidence.claim):
            return "door_changed"
        return self._interruption(door, key)

    def _interruption(self, door: Record, key: Record | None) -> str | None:
        if key is None or key.revoked_at:
            return "key_revoked"
        return "cooldown" if self.cooldown.seconds_left(door) else None


def _bar_on_badge(connection: Connection, claim: Claim) -> str | None:
    """It may have been removed, or given to somebody else, since it was read."""
    holder = badges.holder(connection, claim.badge) if claim.badge is not None else None
    return None if holder and holder.id == claim.person else "unknown_badge"


def _record(
    connection: Connection,
    actor: Actor,
    door: Record,
    attempt_id: UUID,
    evidence: Evidence,
    reason: str | None,
) -> None:
    outcome = "denied" if reason else "granted"
    holder = evidence.claimed if evidence.claim and evidence.claim.is_known else None
    event_id = audit.note(
        connection,
        actor,
        "attempt",
        subject_id=evidence.person or holder,
        door_id=door.id,
        target_id=attempt_id,
        outcome=outcome,
        reason=reason,
        score=evidence.answer.score if evidence.answer else None,
        **(denials.details(evidence) if reason else {}),
    )
    if reason:
        denials.keep_face(connection, door, event_id, evidence)
    metrics.DECISIONS.labels("attempt", outcome).inc()

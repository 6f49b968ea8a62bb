"""Who is at one kiosk's door, who only passes, and where one visit ends and the next begins.

A visit gets one attempt. Whoever has had their answer is remembered while they stay, so they neither fire the
lock again nor fill the log. Times are seconds on the doorway's own clock, which the kiosk's frames move on.
"""

from typing import Literal
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from app.access.evidence import Claim, Evidence, Prompt
from app.access.glimpse import SAME_PERSON, Appearance, Glimpse
from app.access.opening import LockAnswer
from app.store.tables import Record

Result = Literal["granted", "lock_failed", "denied"]
Screen = Prompt | Result | Literal["idle", "badge", "lingering", "cooldown"]

REARM_SECONDS = 3.0  # for which the doorway must be empty before the same person has a new visit
FORGET_SECONDS = 10  # or for which others must have stood there instead
BLIND_SECONDS = 4  # a longer gap between frames is an outage, and says nothing of who came or went
RESULT_SECONDS = 3
CHECK_SECONDS = 1.5  # between checks on who lingers, while their picture does not change
BADGE_SECONDS = 10
LATE_SECONDS = 5  # after a denial, in which a match earns another try; longer would favour strangers
MAX_TRIES = 3  # in one visit
MAX_VISITS = 8


def result_of_grant(lock: LockAnswer | None) -> Result:
    return "granted" if lock in ("opened", "none") else "lock_failed"


class Attempt(BaseModel):
    id: UUID = Field(default_factory=uuid4)
    evidence: Evidence
    tries: int = 1


class Visit(BaseModel):
    """Somebody who has had their answer."""

    attempt_id: UUID
    is_granted: bool
    lock: LockAnswer | None = None  # None for a denial, and while the lock is being called
    is_owed_a_try: bool  # the attempt was broken off, or the lock has surely stayed shut
    was_covered: bool
    person: UUID | None
    claim: Claim | None
    appearance: Appearance
    tries: int
    decided_at: float
    seen_at: float

    @property
    def result(self) -> Result:
        return result_of_grant(self.lock) if self.is_granted else "denied"

    def is_of(self, person: UUID | None, glimpse: Glimpse) -> bool:
        if person and self.person:
            return person == self.person
        return glimpse.similarity(self.appearance) >= SAME_PERSON


class DoorwayState(BaseModel):
    clock: float = 0
    empty_since: float | None = None
    badge: Claim | None = None  # that waits for a face
    badge_at: float = 0
    attempt: Attempt | None = None
    visits: list[Visit] = []  # in the order of their decisions
    present: UUID | None = None  # the attempt id of the visit whose face is in view
    checked_at: float = 0
    last_checked: Appearance | None = None

    @property
    def is_idle(self) -> bool:
        return not (self.attempt or self.visits or self.badge)

    @property
    def news(self) -> Visit | None:
        """The latest decision, if this very frame showed who it was for. A lost reply is thus made good."""
        latest = self.visits[-1] if self.visits else None
        is_shown = latest and latest.attempt_id == self.present and self.checked_at == self.clock
        return latest if is_shown else None

    def pass_time(self, seconds: float, rearm: float) -> bool:
        """Move the clock on to the next frame. False if the kiosk was blind meanwhile."""
        if seconds > BLIND_SECONDS:
            self.clock += RESULT_SECONDS
            self.empty_since = self.present = self.badge = None
            for visit in self.visits:
                visit.seen_at = self.clock
            return False
        self.clock += seconds
        if self.empty_since is not None and self.clock - self.empty_since >= rearm:
            self.visits = []
        self.visits = [v for v in self.visits if self.clock - v.seen_at <= max(FORGET_SECONDS, rearm)]
        if self.clock - self.badge_at > BADGE_SECONDS:
            self.badge = None
        return True

    def read_badge(self, claim: Claim) -> bool:
        """False if it was only read again. Otherwise it waits for the next attempt."""
        claims = [visit.claim for visit in self.visits if visit.result == "granted"]
        if claim in claims or (self.attempt and claim == self.attempt.evidence.claim):
            return False
        if claim != self.badge:
            self.present = None
        self.badge, self.badge_at = claim, self.clock
        return True

    def see(self, glimpse: Glimpse, door: Record, *, is_paused: bool) -> None:
        """Afterwards, an attempt whose evidence is complete must be decided and then closed."""
        self._note_presence(glimpse)
        if self.attempt is None and glimpse.is_facing and self._is_check_due(glimpse):
            visit = self._visit_of(self._who(glimpse), glimpse, self.badge) if self.visits else None
            claim, tries = (visit.claim, visit.tries + 1) if visit else (self.badge, 1)
            if visit and (is_paused or not self._may_try_again(visit, glimpse)):
                self._linger(visit, glimpse)
            elif is_paused or (door.badge and not claim):
                self.present = None
            else:
                self.attempt = Attempt(evidence=Evidence.at(door, claim), tries=tries)
                self.visits = [other for other in self.visits if other is not visit]
                self.present, self.badge = None, None if self.badge == claim else self.badge
        if self.attempt:
            self._advance(self.attempt, glimpse)

    def close(self, *, granted: bool) -> Visit | None:
        """End the attempt. If it got as far as an answer, its visitor is remembered."""
        attempt, self.attempt = self.attempt, None
        if attempt is None or attempt.evidence.answer is None or attempt.evidence.appearance is None:
            return None
        visit = Visit(
            attempt_id=attempt.id,
            is_granted=granted,
            is_owed_a_try=attempt.evidence.walked_off,
            was_covered=attempt.evidence.is_covered,
            person=attempt.evidence.person,
            claim=attempt.evidence.claim,
            appearance=attempt.evidence.appearance,
            tries=attempt.tries,
            decided_at=self.clock,
            seen_at=self.clock,
        )
        self.visits = [*self.visits, visit][-MAX_VISITS:]
        self.present, self.checked_at, self.last_checked = visit.attempt_id, self.clock, visit.appearance
        return visit

    def screen(self, glimpse: Glimpse, *, badge: bool, is_paused: bool) -> Screen:
        if self.attempt:
            return self.attempt.evidence.prompt
        if self.visits and not self.badge and self.clock - self.visits[-1].decided_at < RESULT_SECONDS:
            return self.visits[-1].result
        if is_paused:
            return "cooldown"
        if visit := self._present_visit():
            return "lingering" if visit.result == "granted" else visit.result
        if badge and not self.badge:
            return "badge"
        if glimpse.place == "near":
            return "come_closer"
        return "look" if glimpse.place == "at_door" or self.badge else "idle"

    def _note_presence(self, glimpse: Glimpse) -> None:
        """Stepping back ends a visit, but somebody who was let in must step further, or swaying would."""
        visit = self._present_visit()
        if glimpse.place == "at_door" or (glimpse.place == "near" and visit and visit.result == "granted"):
            self.empty_since = None
            if visit:
                visit.seen_at = self.clock
        else:
            self.present = None
            self.empty_since = self.clock if self.empty_since is None else self.empty_since

    def _is_check_due(self, glimpse: Glimpse) -> bool:
        if self.present is None or self.last_checked is None:
            return True
        return self.clock - self.checked_at >= CHECK_SECONDS or not glimpse.looks_unchanged(self.last_checked)

    def _who(self, glimpse: Glimpse) -> UUID | None:
        return glimpse.answer(self.badge.person if self.badge else None).match

    def _visit_of(self, person: UUID | None, glimpse: Glimpse, claim: Claim | None) -> Visit | None:
        """With another badge, a face that was denied is on a new visit. One that was let in is in the way."""
        visits = (
            visit for visit in reversed(self.visits) if visit.is_granted or claim in (None, visit.claim)
        )
        return next((visit for visit in visits if visit.is_of(person, glimpse)), None)

    def _may_try_again(self, visit: Visit, glimpse: Glimpse) -> bool:
        """Also somebody who was not recognised, and now is: they have stood still, or taken something off."""
        if visit.tries >= MAX_TRIES:
            return False
        if visit.is_owed_a_try:
            return self.clock - visit.decided_at >= RESULT_SECONDS
        is_recent = self.clock - visit.decided_at <= LATE_SECONDS
        if visit.person or not (is_recent or visit.was_covered):
            return False
        claimed = visit.claim.person if visit.claim else None
        return glimpse.answer(claimed).match is not None and (is_recent or not glimpse.is_covered(claimed))

    def _linger(self, visit: Visit, glimpse: Glimpse) -> None:
        visit.seen_at = self.checked_at = self.clock
        self.present, self.last_checked = visit.attempt_id, glimpse.appearance
        self.badge = None if self.badge == visit.claim else self.badge

    def _advance(self, attempt: Attempt, glimpse: Glimpse) -> None:
        evidence, before = attempt.evidence, attempt.evidence.answer
        evidence.see(glimpse, self.clock)
        if evidence.answer is None and evidence.has_left(self.clock):  # they only passed
            self.attempt, self.badge = None, self.badge or evidence.claim
        elif evidence.answer is not before and evidence.person:
            # The frame that began this attempt may have missed that they have been let in already.
            granted = (visit for visit in self.visits if visit.is_granted and visit.person == evidence.person)
            if visit := next(granted, None):
                self.attempt = None
                self._linger(visit, glimpse)

    def _present_visit(self) -> Visit | None:
        return next((visit for visit in self.visits if visit.attempt_id == self.present), None)

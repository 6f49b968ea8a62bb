"""The frames of each kiosk. Its doorway lives in the database, so any replica can take the next one."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid4

from sqlalchemy import Connection

from app.access import pins
from app.access.captures import offer
from app.access.doors import require_passable
from app.access.doorway import DoorwayState, Screen, Visit
from app.access.glimpse import Lookout
from app.access.judge import Grant, Judge, claim_of, door_of
from app.access.keys import Caller
from app.access.opening import Opening
from app.access.rules import bar_on
from app.problems import Problem
from app.store import captures, clock, doors, doorways, subjects
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record, now

KEPT = timedelta(seconds=30)  # after a kiosk's last frame


@dataclass(frozen=True)
class Frame:
    image: bytes
    badge: str | None
    interval: float | None  # seconds since the one before; None goes by the server's clock
    rearm: float


@dataclass(frozen=True)
class Reply:
    screen: Screen
    pause: int = 0  # seconds
    pending: UUID | None = None  # the attempt under way
    decided: Visit | None = None
    person: Record | None = None  # whom `decided` admits
    grant: Grant | None = None  # if it is new, and its lock has yet to be called


@dataclass(frozen=True)
class PinReply:
    attempt_id: UUID | None = None  # None while the door is paused
    grant: Grant | None = None
    pause: int = 0


class Visits:
    def __init__(self, database: Database, lookout: Lookout, judge: Judge) -> None:
        self._database = database
        self._lookout = lookout
        self._judge = judge

    def see(self, caller: Caller, frame: Frame) -> Reply:
        with self._database.connect() as connection:
            door = doors.get(connection, door_of(caller))
            row = doorways.get(connection, caller.key_id)
            claim = claim_of(connection, door, frame.badge) if frame.badge else None
            wanted = captures.waiting(connection, door.id)
        require_passable(door.challenge, self._lookout.input)
        pause = self._judge.cooldown.seconds_left(door)
        if door.badge and not (row or claim or wanted):
            return Reply("cooldown" if pause else "badge", pause)

        doorway = DoorwayState.model_validate(row.state) if row else DoorwayState()
        faces_before = _faces_in(doorway)
        for_turns = door.challenge and not doorway.present
        glimpse = self._lookout.glimpse(frame.image, caller.revision, for_turns=for_turns)
        if wanted:
            offer(self._database, wanted, glimpse, frame.image)
        was_watching = doorway.pass_time(_seconds_since(row, frame), frame.rearm)
        has_new_badge = claim is not None and doorway.read_badge(claim)
        if doorway.attempt and (has_new_badge or not was_watching):
            grant = None
            with self._database.write(durable=False) as connection:
                self._cut_short(connection, caller, door.id, doorway, "abandoned")
                _save(connection, caller, row, doorway)
        else:
            doorway.see(glimpse, door, is_paused=pause > 0)
            grant = self._settle(caller, row, doorway)
        if faces_before - _faces_in(doorway):
            self._judge.note_faces_deleted()

        screen = doorway.screen(glimpse, badge=door.badge, is_paused=pause > 0)
        pending, news = doorway.attempt.id if doorway.attempt else None, doorway.news
        return Reply(screen, pause, pending, news, grant.person if grant else self._admitted(news), grant)

    def try_pin(self, caller: Caller, badge: str, pin: str) -> PinReply:
        """The PIN is hashed before the transaction, so that other doors do not wait for that."""
        with self._database.connect() as connection:
            door = doors.get(connection, door_of(caller))
            claim = claim_of(connection, door, badge)
            holder = subjects.by_ids(connection, [claim.person]).get(claim.person)
        if pause := self._judge.cooldown.seconds_left(door):
            return PinReply(pause=pause)
        attempt_id, stored = uuid4(), holder.pin if holder else None
        proven = stored if pins.matches(pin, stored) else None
        with self._database.write() as connection:
            door = doors.get(connection, door.id, lock=True)
            grant = self._judge.decide_by_pin(connection, caller, door, attempt_id, claim, proven)
        return PinReply(attempt_id, grant)

    def note_opening(self, caller: Caller, grant: Grant, opening: Opening) -> None:
        with self._database.write(durable=False) as connection:
            if row := doorways.get(connection, caller.key_id, lock=True):
                doorway = DoorwayState.model_validate(row.state)
                for visit in (visit for visit in doorway.visits if visit.attempt_id == grant.attempt_id):
                    visit.lock, visit.is_owed_a_try = opening.lock, opening.is_shut
                _save(connection, caller, row, doorway)

    def leave(self, actor: Actor, door_id: UUID, why: str = "abandoned") -> Visit | None:
        """Forget a kiosk's doorway. Gives the visit that this cut short, if there was one."""
        with self._database.write(durable=False) as connection:
            doors.get(connection, door_id, lock=True)
            if not (row := actor.key_id and doorways.get(connection, actor.key_id, lock=True)):
                return None
            visit = self._cut_short(connection, actor, door_id, DoorwayState.model_validate(row.state), why)
            doorways.remove(connection, row)
        self._judge.note_faces_deleted()
        return visit

    def sweep(self) -> None:
        with self._database.connect() as connection:
            silent = doorways.silent(connection, KEPT)
        for row in silent:
            with suppress(Problem):  # its door was removed meanwhile, or the next sweep will do it
                self.leave(Actor(row.key_id), row.door_id, "timed_out")

    def _settle(self, caller: Caller, row: Record | None, doorway: DoorwayState) -> Grant | None:
        """Save the doorway, in one transaction with the decision if its attempt is ready for one."""
        attempt = doorway.attempt
        if not (attempt and attempt.evidence.is_complete):
            if row or not doorway.is_idle:  # an empty doorway costs no write
                with self._database.write(durable=False) as connection:
                    _save(connection, caller, row, doorway)
            return None
        with self._database.write() as connection:
            door = doors.get(connection, door_of(caller), lock=True)
            evidence, is_retry = attempt.evidence, attempt.tries > 1
            grant = self._judge.decide(connection, caller, door, attempt.id, evidence, is_retry=is_retry)
            doorway.close(granted=grant is not None)
            _save(connection, caller, row, doorway)
        return grant

    def _cut_short(
        self, connection: Connection, actor: Actor, door_id: UUID, doorway: DoorwayState, why: str
    ) -> Visit | None:
        attempt = doorway.attempt
        visit = doorway.close(granted=False)
        if attempt and visit:
            door = doors.get(connection, door_id, lock=True)
            self._judge.cut_short(connection, actor, door, attempt.id, attempt.evidence, why)
        return visit

    def _admitted(self, visit: Visit | None) -> Record | None:
        """A kiosk may drive a relay on hearing of a grant late, so it must still hold."""
        if not (visit and visit.is_granted and visit.person):
            return None
        with self._database.connect() as connection:
            person = subjects.by_ids(connection, [visit.person]).get(visit.person)
        return None if bar_on(person, now()) else person


def _seconds_since(row: Record | None, frame: Frame) -> float:
    if row is None:
        return 0
    if frame.interval is not None:
        return frame.interval
    return (KEPT - clock.time_left(row.seen_at, KEPT)).total_seconds()


def _save(connection: Connection, caller: Caller, row: Record | None, doorway: DoorwayState) -> None:
    if row is None:
        doorways.create(connection, caller.key_id, door_of(caller), doorway.model_dump(mode="json"))
    elif doorway.is_idle:
        doorways.remove(connection, row)
    else:
        doorways.advance(connection, row, doorway.model_dump(mode="json"))


def _faces_in(doorway: DoorwayState) -> set[tuple[str, UUID]]:
    visits = {("visit", visit.attempt_id) for visit in doorway.visits}
    return visits | {("attempt", doorway.attempt.id)} if doorway.attempt else visits

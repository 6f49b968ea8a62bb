"""Frames in, attempts out. Only the server's word opens the door; every fault leaves it shut."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from kiosk.answers import Attempt
from kiosk.client import Client
from kiosk.door.display import Display
from kiosk.door.frames import Frame
from kiosk.door.visit import Visit
from kiosk.errors import BadInput, RdlrrError, Refused, Unreachable
from kiosk.terminal import note

HEARTBEAT_SECONDS = 15.0
REARM_SECONDS = 3.0
REST_SECONDS = 2.0  # after a denial or a fault


class DoorLoop:
    def __init__(
        self,
        client: Client,
        next_badge: Callable[[], str | None],
        on_grant: Callable[[Attempt], None] | None = None,
        rearm_seconds: float = REARM_SECONDS,
    ) -> None:
        self._client = client
        self._next_badge = next_badge
        self._on_grant = on_grant
        self._rearm_seconds = rearm_seconds
        self._display = Display()

        self._wants_badge = False
        self._heartbeat_due = self._resting_until = float("-inf")
        self._attempt: Attempt | None = None
        self._badge: str | None = None
        self._face_seen = False
        self._visit: Visit | None = None
        self.fault: str | None = None

    def run(self, frames: Iterable[Frame | None]) -> None:
        """Until the frames end, or the server rejects the key."""
        try:
            for frame in frames:
                if frame is None:
                    self._fail("camera_lost", "The camera gives no picture.")
                elif frame.at >= self._resting_until:
                    self._guarded_step(frame)
            self._face_seen |= not self._display.lines  # so that a source with nobody in it is answered too
        finally:
            if self._face_seen:
                self._display.denied(self._attempt)
            self._abandon_attempt()

    def _guarded_step(self, frame: Frame) -> None:
        try:
            self._step(frame)
        except Unreachable as error:
            self._attempt_lost(frame, "unreachable", str(error))
        except Refused as refusal:
            if refusal.status == 429:
                self._resting_until = frame.at + (refusal.retry_after or REST_SECONDS)
                self._display.prompt("cooldown")
            elif refusal.status in (413, 415) or refusal.code == "unreadable_image":
                note(f"A frame was skipped: {refusal}")
            else:
                self._attempt_lost(frame, refusal.code, refusal.detail)
                if refusal.status in (401, 403):
                    raise
        else:
            self.fault = None

    def _step(self, frame: Frame) -> None:
        if frame.at >= self._heartbeat_due:
            self._heartbeat(frame)
        self._attempt = self._attempt or self._new_attempt(frame)
        if self._attempt is None:
            return
        self._attempt = attempt = self._client.send_frame(self._attempt["id"], frame.image)
        self._face_seen |= attempt["face_seen"]
        if self._visit:
            self._visit.may_still_be_there()
        if attempt["outcome"] != "pending":
            self._conclude(attempt, frame)
        elif attempt["prompt"]:
            self._display.prompt(attempt["prompt"])

    def _heartbeat(self, frame: Frame) -> None:
        door = self._client.heartbeat()["door"]
        if door is None:
            raise BadInput("This key has no door. Use a kiosk key, from `rdlrr keys create`.")
        self._wants_badge = door["badge"]
        self._heartbeat_due = frame.at + HEARTBEAT_SECONDS

    def _new_attempt(self, frame: Frame) -> Attempt | None:
        badge = self._next_badge() if self._wants_badge else None
        if self._visit and badge in (None, self._visit.badge):
            if not self._visit.gives_way(self._client, frame):
                return None
            if self._visit.gone:
                self._visit = None
        if self._wants_badge and badge is None:
            self._display.prompt("badge")
            return None
        self._badge = badge
        return self._client.start_attempt(badge)

    def _conclude(self, attempt: Attempt, frame: Frame) -> None:
        somebody_came = self._face_seen
        self._attempt, self._face_seen = None, False
        if attempt["outcome"] == "granted":
            self._visit = Visit(attempt["subject"], self._badge, frame.at, self._rearm_seconds)
            self._display.granted(attempt)
            if self._on_grant:
                self._on_grant(attempt)
        elif somebody_came:
            self._display.denied(attempt)
            self._resting_until = frame.at + REST_SECONDS

    def _attempt_lost(self, frame: Frame, code: str, detail: str) -> None:
        self._resting_until = self._heartbeat_due = frame.at + REST_SECONDS
        self._fail(code, detail)

    def _fail(self, code: str, detail: str) -> None:
        """One line for an outage, however long it lasts."""
        if code != self.fault or self._face_seen:
            self._display.error(self._attempt, code, detail)
        self.fault = code
        self._abandon_attempt()
        if self._visit:
            self._visit.may_still_be_there()

    def _abandon_attempt(self) -> None:
        if self._attempt:
            with suppress(RdlrrError):  # it expires by itself
                self._client.end_attempt(self._attempt["id"])
        self._attempt, self._face_seen = None, False

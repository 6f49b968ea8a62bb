"""Capture, send and show. The server keeps the rules of a visit, and every fault leaves the door shut."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from kiosk.answers import Doorway
from kiosk.client import Client
from kiosk.door.badges import ReaderLost
from kiosk.door.display import Display
from kiosk.door.frames import Frame, NoPicture
from kiosk.errors import BadInput, RdlrrError, Refused, Unreachable
from kiosk.terminal import note

HEARTBEAT_SECONDS = 15.0
REARM_SECONDS = 3.0
REST_SECONDS = 2.0  # after a fault
PIN_MARK = "*"  # begins a line that is a PIN, so that the next person's badge is never taken for one
PIN_SECONDS = 20.0  # to type it in, after the badge
WALK_IN_SECONDS = 4.0  # after a PIN has opened the door, in which their face is not looked at
LINGER_SECONDS = 0.5  # between frames of somebody who has been let in
REMEMBERED_DECISIONS = 1000  # far more than are made while one person stays


def seconds_to_skip(answer: Doorway) -> float:
    """After a grant, frames only tell when the person has gone or the next has come. A few are enough."""
    return LINGER_SECONDS if answer["show"] in ("granted", "lingering") else 0


class DoorLoop:
    def __init__(
        self,
        client: Client,
        next_badge: Callable[[], str | None],
        on_grant: Callable[[Doorway], None] | None = None,
        rearm_seconds: float = REARM_SECONDS,
        *,
        is_live: bool = False,
    ) -> None:
        self._client = client
        self._next_badge = next_badge
        self._on_grant = on_grant
        self._rearm_seconds = rearm_seconds
        self._is_live = is_live  # if not, every picture was chosen to be seen
        self._display = Display()

        self._wants_badge = self._takes_pins = False
        self._last_badge: tuple[str, float] | None = None  # and when it was read
        self._heartbeat_due = self._resting_until = self._skipping_until = float("-inf")
        self._answered_at: float | None = None
        self._pending: str | None = None
        self._decided: deque[str | None] = deque(maxlen=REMEMBERED_DECISIONS)
        self._camera_cause: str | None = None
        self.fault: str | None = None

    def run(self, frames: Iterable[Frame | NoPicture]) -> None:
        """Until the frames end, or the server rejects the key."""
        try:
            for frame in frames:
                if isinstance(frame, NoPicture):
                    self._lose_camera(frame.cause)
                elif frame.at >= self._resting_until:
                    self._guarded_step(frame)
        finally:
            with suppress(RdlrrError):  # the server then forgets by itself
                self._act_on(self._client.stop_watching())
        if not self._display.lines:  # so that a source with nobody in it is answered too
            self._display.denied(self._pending)

    def _guarded_step(self, frame: Frame) -> None:
        try:
            self._step(frame)
        except ReaderLost as error:
            self._fail("badge_reader_lost", str(error))
            raise
        except Unreachable as error:
            self._rest(frame, "unreachable", str(error))
        except Refused as refusal:
            if refusal.status == 429:
                self._resting_until = frame.at + (refusal.retry_after or REST_SECONDS)
            elif refusal.status in (413, 415) or refusal.code == "unreadable_image":
                note(f"A frame was skipped: {refusal}")
            else:
                self._rest(frame, refusal.code, refusal.detail)
                if refusal.status in (401, 403):
                    raise
        else:
            self.fault = None

    def _step(self, frame: Frame) -> None:
        if frame.at >= self._heartbeat_due:
            self._heartbeat(frame)
        line = self._read_line()
        if line and self._takes_pins and line.startswith(PIN_MARK):
            self._try_pin(line.removeprefix(PIN_MARK), frame.at)
            return
        if line:
            self._last_badge = (line, frame.at)
        elif self._is_live and frame.at < self._skipping_until:
            return
        answer = self._client.watch(
            frame.image,
            badge=line if self._wants_badge else None,
            interval=None if self._answered_at is None else frame.at - self._answered_at,
            rearm=self._rearm_seconds,
        )
        self._answered_at, self._skipping_until = frame.at, frame.at + seconds_to_skip(answer)
        self._pending = answer["attempt"] if answer["outcome"] == "pending" else None
        self._display.show(answer)
        self._act_on(answer)

    def _read_line(self) -> str | None:
        if self._wants_badge:
            return self._next_badge()
        with suppress(ReaderLost):  # faces need no reader
            return self._next_badge() if self._takes_pins else None
        return None

    def _try_pin(self, pin: str, at: float) -> None:
        read, self._last_badge = self._last_badge, None
        if not (pin and read and at - read[1] <= PIN_SECONDS):
            note(f"Show your badge, and then type {PIN_MARK} and your PIN.")
            return
        answer = self._client.try_pin(read[0], pin)
        self._display.show(answer)
        self._act_on(answer)
        if answer["outcome"] == "granted":
            self._resting_until = at + WALK_IN_SECONDS

    def _act_on(self, answer: Doorway) -> None:
        """A decision is told again while its visitor stays, even after others, in case the reply was lost."""
        if answer["outcome"] not in ("granted", "denied") or answer["attempt"] in self._decided:
            return
        self._decided.append(answer["attempt"])
        if answer["outcome"] == "denied":
            self._display.denied(answer["attempt"])
            return
        self._display.granted(answer)
        if self._on_grant:
            self._on_grant(answer)

    def _heartbeat(self, frame: Frame) -> None:
        door = self._client.heartbeat()["door"]
        if door is None:
            raise BadInput("This key has no door. Use a kiosk key, from `rdlrr keys create`.")
        self._wants_badge, self._takes_pins = door["badge"], door["pin"]
        self._heartbeat_due = frame.at + HEARTBEAT_SECONDS

    def _rest(self, frame: Frame, code: str, detail: str) -> None:
        self._resting_until = self._heartbeat_due = frame.at + REST_SECONDS
        self._fail(code, detail)

    def _lose_camera(self, cause: str) -> None:
        """A new cause is a new line: it may be known only after the first line is out."""
        if cause != self._camera_cause:
            self.fault, self._camera_cause = None, cause
        self._fail("camera_lost", cause)

    def _fail(self, code: str, detail: str) -> None:
        """One line for an outage, however long it lasts."""
        if code != self.fault:
            self._display.error(self._pending, code, detail)
        self.fault = code

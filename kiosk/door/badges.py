"""Badge numbers, a line each, as a reader that acts as a keyboard types them."""

import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

from kiosk.errors import RdlrrError

FRESH_SECONDS = 10.0
LAST_VISIT_SECONDS = 30.0  # the last badge's holder may still come in
MAX_LINE_BYTES = 1024


class ReaderLost(RdlrrError):
    """Standard input can't be opened again, so the kiosk must end and be started anew."""


class BadgeReader:
    """Call it for the next badge. It leaves its input alone until then, as most doors need no badge.

    `may_end` is for badges that go with a recording. At a real door, the end of the input is a fault.
    """

    def __init__(self, descriptor: int = 0, *, may_end: bool = False) -> None:
        self._may_end = may_end
        self._last_at = float("-inf")
        self._swipes: SimpleQueue[tuple[float, str]] = SimpleQueue()
        self._thread = threading.Thread(target=self._listen, args=(descriptor,), name="badges", daemon=True)

    def __call__(self) -> str | None:
        if self._thread.ident is None:
            self._thread.start()
        has_ended = not self._thread.is_alive()
        try:
            self._last_at, badge = self._swipes.get(timeout=0.1)
        except Empty:
            if has_ended and not self._may_end and time.monotonic() - self._last_at > LAST_VISIT_SECONDS:
                raise ReaderLost("The badge reader is unplugged, or is not standard input.") from None
            return None
        return badge if time.monotonic() - self._last_at < FRESH_SECONDS else None

    def _listen(self, descriptor: int) -> None:
        # Unbuffered, because Python can't exit cleanly while a thread waits on sys.stdin's buffer.
        with suppress(OSError), open(descriptor, "rb", buffering=0, closefd=False) as lines:
            while line := lines.readline(MAX_LINE_BYTES):
                if badge := line.decode(errors="replace").strip():
                    self._swipes.put((time.monotonic(), badge))

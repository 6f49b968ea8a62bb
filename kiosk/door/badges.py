"""Badge numbers, a line each, as a reader that acts as a keyboard types them."""

import threading
import time
from queue import Empty, SimpleQueue

FRESH_SECONDS = 10.0
MAX_LINE_BYTES = 1024


class BadgeReader:
    """Call it for the next badge. It leaves its input alone until then, as most doors need no badge."""

    def __init__(self, descriptor: int = 0) -> None:
        self._swipes: SimpleQueue[tuple[float, str]] = SimpleQueue()
        self._thread = threading.Thread(target=self._listen, args=(descriptor,), name="badges", daemon=True)

    def __call__(self) -> str | None:
        if self._thread.ident is None:
            self._thread.start()
        try:
            at, badge = self._swipes.get(timeout=0.1)
        except Empty:
            return None
        return badge if time.monotonic() - at < FRESH_SECONDS else None

    def _listen(self, descriptor: int) -> None:
        # Unbuffered, because Python can't exit cleanly while a thread waits on sys.stdin's buffer.
        with open(descriptor, "rb", buffering=0, closefd=False) as lines:
            while line := lines.readline(MAX_LINE_BYTES):
                if badge := line.decode(errors="replace").strip():
                    self._swipes.put((time.monotonic(), badge))

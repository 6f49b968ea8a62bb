"""A job that repeats on a thread of its own, and outlives its failures."""

import os
import sys
import threading
from collections.abc import Callable

import structlog

from app.problems import Problem

RETRY_SECONDS = 2

log = structlog.get_logger(__name__)


class Chore:
    """Calls `step` every `pause` seconds, or again at once while it returns True."""

    def __init__(self, name: str, step: Callable[[], bool | None], pause: float, niceness: int = 0) -> None:
        self._step = step
        self._pause = pause
        self._niceness = niceness
        self._woken = threading.Event()
        self._stopped = threading.Event()
        # A daemon, because shutting down must not wait for a training; an unfinished one changes nothing.
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()
        self._thread.join(timeout=2)

    def _run(self) -> None:
        if self._niceness and sys.platform == "linux":  # where niceness belongs to the thread
            os.nice(self._niceness)
        while not self._stopped.is_set():
            self._woken.clear()
            try:
                if not self._step():
                    self._woken.wait(self._pause)
            except Problem as problem:
                log.warning("chore put off", chore=self._thread.name, code=problem.code)
                self._stopped.wait(RETRY_SECONDS)
            except Exception:
                log.exception("chore failed", chore=self._thread.name)
                self._stopped.wait(RETRY_SECONDS)

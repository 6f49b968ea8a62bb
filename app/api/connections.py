"""Connections that hold a file handle and do nothing with it: closed in time, and first when room runs out.

uvicorn itself times only the silence after an answer, and a single byte stops that timer.
"""

import asyncio
import sys

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

if sys.platform != "win32":  # which does not ration file handles
    import resource

HEADERS_SECONDS = 10
WANTED_HANDLES = 8192
HANDLES_A_CONNECTION = 3  # its own, its upload's, and a share of those of enrolments and the database

Timers = dict["TimedProtocol", asyncio.TimerHandle]

# Connections at which it is the client's move, the oldest first.
_before_request: Timers = {}
_after_request: Timers = {}


def raise_handle_limit() -> None:
    """The usual 1,024 is only a default, which a process may raise."""
    if sys.platform == "win32":
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED_HANDLES if hard == resource.RLIM_INFINITY else min(WANTED_HANDLES, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class TimedProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer(_before_request, HEADERS_SECONDS)
        if len(self.connections) > _max_connections():
            # From the longer line, so that a flood of one kind does not displace the doors of the other.
            line = max(_after_request, _before_request, key=len)
            next(iter(line))._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        if self.cycle and self.cycle.response_complete:
            self._start_timer(_before_request, HEADERS_SECONDS)

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._time_if_idle()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._time_if_idle()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._time_if_idle()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._time_if_idle()

    def _time_if_idle(self) -> None:
        """Idle is a client that has its answer, or that does not read it."""
        if self.cycle.response_complete or self.flow.write_paused:
            self._start_timer(_after_request, self.timeout_keep_alive + 1)
        else:
            self._stop_timer()

    def _start_timer(self, line: Timers, seconds: float) -> None:
        self._stop_timer()
        if self in self.connections:
            line[self] = self.loop.call_later(seconds, self._drop)

    def _stop_timer(self) -> None:
        if timer := _before_request.pop(self, None) or _after_request.pop(self, None):
            timer.cancel()

    def _drop(self) -> None:
        self._stop_timer()
        self.connections.discard(self)
        self.transport.abort()


def _max_connections() -> int:
    handles = WANTED_HANDLES if sys.platform == "win32" else resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return (handles if 0 <= handles < WANTED_HANDLES else WANTED_HANDLES) // HANDLES_A_CONNECTION

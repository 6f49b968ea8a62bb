"""What keeps a busy or pestered server answering. These classes belong to the event loop's thread."""

import asyncio
import math
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import ParamSpec, TypeVar

from app.problems import Problem

P = ParamSpec("P")
T = TypeVar("T")

MAX_BUCKETS = 10_000
MAX_FILES = 300


def overloaded() -> Problem:
    return Problem(503, "overloaded", "The server is too busy. Try again shortly.", retry_after=1)


def too_large(max_bytes: int) -> Problem:
    return Problem(413, "too_large", f"The limit is {max_bytes:,} bytes at a time. Send less.")


class Budget:
    """Units that requests borrow, in their order of arrival. Those beyond a short queue are refused."""

    def __init__(self, units: int, queue: int) -> None:
        self._units = asyncio.Semaphore(units)
        self._first_in_line = asyncio.Lock()
        self._room = queue

    @asynccontextmanager
    async def borrow(self, units: int = 1) -> AsyncIterator[None]:
        if self._room <= 0 and self._units.locked():
            raise overloaded()
        async with AsyncExitStack() as borrowed:
            self._room -= 1
            try:
                async with self._first_in_line:
                    for _ in range(units):
                        await borrowed.enter_async_context(self._units)
            finally:
                self._room += 1
            yield


class Lane:
    """Threads for one kind of work, with a short queue. Work beyond that is refused at once."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        self._executor = ThreadPoolExecutor(threads, name)
        self._room = threads + queue
        self.jobs = 0  # running or waiting
        # Large photos wait their turn on disk, and leave most of the threads to the others.
        self.large_photos = Budget(max(1, threads // 4), queue)
        self.files = Budget(MAX_FILES, queue)

    def require_room(self) -> None:
        if self.jobs >= self._room:
            raise overloaded()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        self.require_room()
        self.jobs += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._executor, partial(work, *args, **kwargs)
            )
        finally:
            self.jobs -= 1

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


class RateLimit:
    """A token bucket for each of the most recent callers."""

    def __init__(self, per_second: float, burst: float, detail: str) -> None:
        self._per_second = per_second
        self._burst = burst
        self._detail = detail
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def spend(self, who: Hashable) -> None:
        now = time.monotonic()
        tokens, then = self._buckets.pop(who, (self._burst, now))
        tokens = min(self._burst, tokens + (now - then) * self._per_second)
        self._buckets[who] = (tokens - 1 if tokens >= 1 else tokens, now)
        if len(self._buckets) > MAX_BUCKETS:
            self._buckets.popitem(last=False)
        if tokens < 1:
            raise Problem(
                429, "rate_limited", self._detail, retry_after=math.ceil((1 - tokens) / self._per_second)
            )

"""What keeps a busy or pestered server answering. Both classes belong to the event loop's thread."""

import asyncio
import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from app.problems import Problem

P = ParamSpec("P")
T = TypeVar("T")

MAX_BUCKETS = 10_000


class Lane:
    """Threads for one kind of work, with a short queue. Work beyond that is refused at once."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        self._executor = ThreadPoolExecutor(threads, name)
        self._room = threads + queue

    def require_room(self) -> None:
        if self._room <= 0:
            raise Problem(503, "overloaded", "The server is too busy. Try again shortly.", retry_after=1)

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        self.require_room()
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._executor, partial(work, *args, **kwargs)
            )
        finally:
            self._room += 1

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

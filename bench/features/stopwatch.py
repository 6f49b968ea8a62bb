"""Time on the clock, of calls that must succeed."""

from collections.abc import Callable
from statistics import median

from bench.site import Admin
from bench.timings.calls import times

REPEATS = 5


def milliseconds(work: Callable[[], object], repeats: int = 1) -> float:
    return median(times(lambda _: work(), range(repeats)))


def seconds(work: Callable[[], object]) -> float:
    return milliseconds(work) / 1000


def reading(admin: Admin, path: str, **query: str | int) -> float:
    """In milliseconds."""
    return milliseconds(lambda: admin.get(path, params=query).raise_for_status(), REPEATS)

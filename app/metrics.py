"""What /metrics reports. Each process counts for itself."""

import collections
import threading
from collections.abc import Iterable
from itertools import product
from uuid import UUID

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


def _counter(name: str, meaning: str, labels: list[str], series: Iterable[tuple[str, ...]]) -> Counter:
    """Every series starts at zero: Prometheus sees no increase in one that first appears at 1."""
    counter = Counter(name, meaning, labels)
    for values in series:
        counter.labels(*values)
    return counter


class DoorEvents:
    """Counted by a door's id, so that a scrape can label them with its present name."""

    def __init__(self) -> None:
        self._counts = collections.Counter[tuple[UUID, str]]()
        self._lock = threading.Lock()

    def add(self, door_id: UUID, event_type: str) -> None:
        with self._lock:
            self._counts[door_id, event_type] += 1

    def count(self, door_id: UUID, event_type: str) -> int:
        return self._counts[door_id, event_type]


REQUESTS = Histogram(
    "rdlrr_request_seconds", "Time to answer", ["method", "route", "status"], buckets=_SECONDS
)
DECISIONS = _counter(
    "rdlrr_decisions",
    "Decisions, by what was asked",
    ["action", "outcome"],
    [*product(["identify", "verify"], ["match", "unknown"]), *product(["attempt"], ["granted", "denied"])],
)
DOOR_EVENTS = DoorEvents()
LOCK_CALLS = _counter("rdlrr_lock_calls", "Calls to locks", ["outcome"], product(["opened", "failed"]))
TRAININGS = _counter(
    "rdlrr_trainings", "Trainings of a shard", ["outcome"], product(["published", "stale", "failed"])
)
CLOCK_JUMPS = Counter("rdlrr_clock_jumps", "Jumps of the clock by more than a day")
MODEL_VERSION = Gauge("rdlrr_model_version", "The current version of the model")
MODEL_AGE = Gauge("rdlrr_model_age_seconds", "Time since the model last changed")
SUBJECTS = Gauge("rdlrr_subjects", "People enrolled")
GROUPS = Gauge("rdlrr_groups", "Shards of the model: trained, waiting or failed", ["state"])

_STAGES = Histogram("rdlrr_stage_seconds", "Time spent in each stage", ["stage"], buckets=_SECONDS)
DETECT = _STAGES.labels("detect")
DESCRIBE = _STAGES.labels("describe")
MATCH = _STAGES.labels("match")
RECORD = _STAGES.labels("record")
PICTURES = _STAGES.labels("pictures")
REFRESH = _STAGES.labels("refresh")
TRAIN = _STAGES.labels("train")

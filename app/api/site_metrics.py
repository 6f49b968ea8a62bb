"""The metrics of doors, receivers and backups. Each scrape reads them afresh, so what is removed is gone."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from app import metrics
from app.store import audit, doors, receivers
from app.store.database import Database
from app.store.tables import Record, now
from kiosk.answers import EventType


class SiteMetrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        with self._database.connect() as connection:
            yield from _of_doors(doors.states(connection))
            yield from _of_receivers(receivers.counted(connection))
            backup = audit.last_time(connection, "backup")
        age = _age(backup) if backup else math.inf
        yield GaugeMetricFamily("rdlrr_backup_age_seconds", "Time since the last backup, or infinity", age)


def _of_doors(states: list[Record]) -> list[Metric]:
    labels = ["door_id", "door"]
    events = CounterMetricFamily(
        "rdlrr_door_events",
        "What happened at a door, by the types that receivers are sent",
        labels=[*labels, "type"],
    )
    heartbeat = GaugeMetricFamily(
        "rdlrr_door_heartbeat_age_seconds", "Time since its kiosk was heard, if it ever was", labels=labels
    )
    for door in states:
        for event_type in get_args(EventType):
            events.add_metric(
                [str(door.id), door.name, event_type], metrics.DOOR_EVENTS.count(door.id, event_type)
            )
        if door.last_heartbeat:
            heartbeat.add_metric([str(door.id), door.name], _age(door.last_heartbeat))
    return [events, heartbeat]


def _of_receivers(counted: list[Record]) -> list[Metric]:
    waiting = GaugeMetricFamily("rdlrr_receiver_waiting", "Messages not yet taken", labels=["receiver"])
    failing = GaugeMetricFamily("rdlrr_receiver_failing", "1 if the last try failed", labels=["receiver"])
    for receiver in counted:
        waiting.add_metric([receiver.name], receiver.waiting)
        failing.add_metric([receiver.name], receiver.error is not None)
    return [waiting, failing]


def _age(moment: datetime) -> float:
    """A time that a wrong clock put in the future must not pass for fresh."""
    return abs(now() - moment).total_seconds()

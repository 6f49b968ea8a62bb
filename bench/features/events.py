"""A long log: filtering it, and sending from it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import cycle, islice
from random import Random
from uuid import UUID

from sqlalchemy import Connection, insert, literal, select

from app.store.cipher import new_key
from app.store.columns import Moment
from app.store.tables import audit, now, outbox, subjects
from bench.features.stopwatch import reading
from bench.site import Admin, Site, wait_until

DOORS = 20
DENIED = 0.05
SPAN = timedelta(days=80)
BATCH = 1000  # events that share a moment
PATTERNS = 10  # batches that differ


def fill(site: Site, admin: Admin, count: int, regular: str) -> str:
    """Attempts, of which `regular` makes one in each batch. Gives one of their doors."""
    doors = [admin.post("/doors", json={"name": f"Door {n}"}).json()["id"] for n in range(DOORS)]
    with site.database.write(durable=False) as connection:
        for index in audit.indexes:  # building them at the end is many times quicker
            index.drop(connection)
        _add_attempts(connection, count, UUID(regular), list(map(UUID, doors)))
        for index in audit.indexes:
            index.create(connection)
        if connection.dialect.name == "postgresql":  # as autovacuum would have by then
            connection.exec_driver_sql("ANALYZE audit")
    return str(doors[0])


def _add_attempts(connection: Connection, count: int, regular: UUID, doors: list[UUID]) -> None:
    """The first batches are made here, and the database copies them for the rest."""
    rng, people = Random(0), connection.scalars(select(subjects.c.id)).all()
    moments = (now() - SPAN * (1 - done / count) for done in range(0, count, BATCH))
    patterns = []
    for at in islice(moments, PATTERNS):
        attempts = [
            {
                "at": at,
                "action": "attempt",
                "subject_id": person,
                "door_id": rng.choice(doors),
                "outcome": "denied" if rng.random() < DENIED else "granted",
            }
            for person in (regular, *rng.choices(people, k=BATCH - 1))
        ]
        ids = connection.scalars(insert(audit).returning(audit.c.id), attempts).all()
        patterns.append(audit.c.id.between(min(ids), max(ids)))
    copied = audit.c["action", "subject_id", "door_id", "outcome"]
    for at, pattern in zip(moments, cycle(patterns)):
        copies = select(literal(at, Moment), *copied).where(pattern)
        connection.execute(insert(audit).from_select([audit.c.at, *copied], copies))


def filters(admin: Admin, person: str, door: str) -> Iterator[tuple[str, float]]:
    day = str((now() - SPAN / 2).date())
    that_day = {"first_day": day, "last_day": day}
    for title, only in {
        "the latest": {},
        "of a person": {"subject_id": person},
        "denials at a door": {"action": "attempt", "outcome": "denied", "door_id": door},
        "a person's denials at a door": {"outcome": "denied", "subject_id": person, "door_id": door},
        "of a door on a day": {"door_id": door, **that_day},
        "a filter that nothing meets": {"action": "update_subject", "door_id": door},
    }.items():
        yield f"100 events, {title}, ms", reading(admin, "/audit", limit=100, **only)
    yield "Attendance on a day, ms", reading(admin, "/attendance", **that_day)


def delivery(site: Site, admin: Admin, count: int) -> Iterator[tuple[str, float]]:
    """Of a backlog, as after the receiver was away."""
    with _receiver() as (url, arrivals):
        new = {"name": "Bench", "target": {"kind": "webhook", "url": url, "secret": f"whsec_{new_key()}"}}
        receiver = UUID(admin.post("/receivers", json=new).raise_for_status().json()["id"])
        backlog = select(literal(receiver), audit.c.id, audit.c.outcome).filter_by(action="attempt")
        with site.database.write() as connection:
            connection.execute(insert(outbox).from_select(list(outbox.c), backlog.limit(count)))
        wait_until(lambda: len(arrivals) >= count)
        admin.delete(f"/receivers/{receiver}").raise_for_status()
    yield "Messages to a webhook, a second", (count - 1) / (arrivals[-1] - arrivals[0])


@contextmanager
def _receiver() -> Iterator[tuple[str, list[float]]]:
    """Its address, and when each message came."""
    arrivals: list[float] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(204)
            self.end_headers()
            arrivals.append(time.perf_counter())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", arrivals
        finally:
            server.shutdown()

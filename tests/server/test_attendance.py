import csv
import io
from datetime import datetime, timedelta
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import pytest

from app.api import export
from app.store import audit
from app.store.audit import Actor
from app.store.tables import now
from tests.support.server import refusal

PARIS = ZoneInfo("Europe/Paris")
MARCH = {"first_day": "2024-03-30", "last_day": "2024-03-31"}  # the clocks went forward on the 31st


@pytest.fixture
def server(start):
    return start(time_zone=PARIS, audit_days=36500)


@pytest.fixture
def arrive(server, admin, people):
    labels = {"ada": people[0][:1], "=bob": people[1][:1]}
    ids = {label: UUID(admin.enroll(label, photos).json()["subject_id"]) for label, photos in labels.items()}

    def arrive(label, when, outcome="granted", **event):
        at = datetime.fromisoformat(f"2024-{when}").replace(tzinfo=PARIS) if isinstance(when, str) else when
        with server.site.database.write() as connection:
            audit.note(connection, Actor(), "attempt", at=at, subject_id=ids[label], outcome=outcome, **event)
        return str(ids[label])

    return arrive


def report(admin, **filters):
    text = admin.get("/attendance.csv", params=filters).raise_for_status().content.decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(text))
    return [(row["day"][5:], row["subject"], row["first_in"][5:16], row["last_seen"][5:16]) for row in rows]


def test_days_are_the_sites_own_and_only_grants_count(admin, arrive, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 1)
    gate = uuid4()
    arrive("ada", "03-30 05:00", "denied")
    arrive("ada", "03-30 06:00", lock="failed")
    arrive("ada", "03-30 06:05", lock="opened", door_id=gate)
    arrive("ada", "03-30 23:59")
    arrive("ada", "03-31 00:00")
    arrive("ada", "04-01 00:30")
    bob = arrive("=bob", "03-31 23:30", lock="failed")

    assert report(admin, **MARCH) == [
        ("03-31", "'=bob", "", "03-31 23:30"),
        ("03-31", "ada", "03-31 00:00", "03-31 00:00"),
        ("03-30", "ada", "03-30 06:05", "03-30 23:59"),
    ]
    assert report(admin, **MARCH, door_id=gate) == [("03-30", "ada", "03-30 06:05", "03-30 06:05")]
    assert len(report(admin, **MARCH, subject_id=bob)) == 1
    first = admin.get("/attendance", params=MARCH | {"limit": 2}).json()
    rest = admin.get("/attendance", params=MARCH | {"after": first["next"]}).json()
    assert [row["day"] for row in first["items"] + rest["items"]] == ["2024-03-31"] * 2 + ["2024-03-30"]
    admin.delete(f"/subjects/{bob}")
    assert [row[1] for row in report(admin, **MARCH)] == ["ada", "ada"]


def test_a_night_shift_fits_in_a_day_that_starts_at_noon(admin, arrive):
    arrive("ada", "03-30 21:55")
    arrive("ada", "03-31 06:02")
    assert report(admin, **MARCH, day_starts="12:00") == [("03-30", "ada", "03-30 21:55", "03-31 06:02")]


def test_it_shows_today_unless_told_and_nothing_from_the_future(admin, arrive):
    arrive("ada", now())
    arrive("ada", now() - timedelta(days=2))
    arrive("=bob", now() + timedelta(minutes=5))
    far_from_now = f"{now().astimezone(PARIS) - timedelta(hours=12):%H:%M}"
    assert [row[1] for row in report(admin, day_starts=far_from_now)] == ["ada"]
    for wrong in ({"first_day": "2020-01-01"}, MARCH | {"last_day": "2024-03-29"}, {"day_starts": "24:00"}):
        assert refusal(admin.get("/attendance.csv", params=wrong)) == (422, "invalid_request")

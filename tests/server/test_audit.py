import csv
import io
from datetime import UTC, datetime, timedelta
from itertools import count, permutations
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import insert, select

from app.access.evidence import ATTEMPT_FRAMES
from app.api import export
from app.store import audit, tables
from app.store.audit import Actor
from app.store.tables import now
from tests.support.server import Api, eventually, on_sqlite_only, running_server
from tests.support.stub_http import stub_http


def test_events_are_paged_newest_first_and_filtered(server, admin, ada, people):
    kiosk = server.holder_of("kiosk")
    me, answer = kiosk.get("/me").json(), kiosk.identify(people[0][0])
    everything = admin.get("/audit").json()["items"]
    first = admin.get("/audit?limit=2").json()

    def only(**filters):
        return admin.get("/audit", params=filters).json()["items"]

    assert [e["action"] for e in everything] == [
        "identify",
        "create_key",
        "create_door",
        "enroll",
        "create_key",
    ]
    assert first["items"] + only(after=first["next"]) == everything
    assert only(key_id=me["id"]) == only(door_id=me["door"]["id"], action="identify") == everything[:1]
    assert only(since=everything[3]["at"], until=everything[1]["at"]) == everything[2:4]
    assert everything[0]["request_id"] == answer.headers["x-request-id"]
    assert (everything[0]["subject"], everything[0]["outcome"]) == ("ada", "match")


def write(server, *events):
    with server.site.database.write() as connection:
        for event in events:
            audit.note(connection, Actor(), **{"action": "attempt", **event})


def test_days_and_exported_times_are_the_sites_own_and_reasons_are_readable(start):
    server = start(time_zone=ZoneInfo("Asia/Tokyo"), audit_days=36500)
    midnight, second = datetime(2024, 5, 1, 15, tzinfo=UTC), timedelta(seconds=1)
    write(
        server,
        {"at": midnight - second, "outcome": "denied"},
        {"at": midnight, "outcome": "denied", "reason": "expired"},
        {"at": midnight + second, "outcome": "granted", "lock": "failed"},
        {"at": midnight + timedelta(days=1), "outcome": "denied"},
    )

    def exported(**filters):
        day = {"first_day": "2024-05-02", "last_day": "2024-05-02"}
        rows = csv.DictReader(io.StringIO(server.admin.get("/audit.csv", params=day | filters).text))
        return [(row["local_time"], row["explanation"]) for row in rows]

    assert exported() == [
        ("2024-05-02 00:00:01", "Granted, but the lock failed"),
        ("2024-05-02 00:00:00", "Their access has expired"),
    ]
    assert exported(outcome="denied") == exported()[1:]


@pytest.mark.parametrize("limit", [1, 3, 100])
def test_events_dated_in_the_future_come_last(server, admin, limit):
    write(server, *({"at": now() + timedelta(days=days), "score": days} for days in (-1, 400, 401, 0, -2)))
    page = admin.get("/audit", params={"action": "attempt", "limit": limit}).json()
    write(server, {"at": now() + timedelta(minutes=1), "score": 9})  # as one that happens during a long read
    scores = [event["score"] for event in page["items"]]
    while after := page["next"]:
        page = admin.get("/audit", params={"action": "attempt", "limit": limit, "after": after}).json()
        scores += [event["score"] for event in page["items"]]
    assert scores == [0, -1, -2, 401, 400]


@on_sqlite_only
def test_several_filters_read_only_the_events_of_the_rarest(server, monkeypatch):
    monkeypatch.setattr(audit, "COMMON", 10)
    common = {"action": "attempt", "outcome": "granted", "door_id": uuid4(), "subject_id": uuid4()}
    with server.site.database.write() as connection:
        rare = {"action": "open_door", "outcome": "denied", "door_id": uuid4(), "subject_id": uuid4()}
        connection.execute(insert(tables.audit), [*(common | {n: rare[n]} for n in rare), *[common] * 5000])
        for name, other in permutations(common, 2):
            steps = count()
            connection.connection.set_progress_handler(lambda steps=steps: next(steps) and 0, 100)
            found = audit.page(connection, 50, None, **{name: rare[name], other: common[other]})
            connection.connection.set_progress_handler(None, 0)
            assert (len(found), next(steps) < 20) == (1, True), (name, other)


@on_sqlite_only
def test_the_export_holds_every_event_and_no_formula(admin, people, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 1)
    admin.enroll("=1+1", people[0][:1], display_name='Zoë, "Z";@SUM(A1)')
    rows = list(csv.DictReader(io.StringIO(admin.get("/audit.csv").content.decode("utf-8-sig"))))
    assert [row["action"] for row in rows] == ["export_events", "enroll", "create_key"]
    assert (rows[1]["subject"], rows[1]["display_name"]) == ("'=1+1", 'Zoë, "Z";\'@SUM(A1)')


@on_sqlite_only
def test_no_audit_row_no_change_and_no_match(admin, ada, people, monkeypatch):
    monkeypatch.setattr(audit, "record", lambda *_, **__: 1 / 0)
    assert admin.identify(people[0][0]).status_code == 500
    assert admin.delete(f"/subjects/{ada['subject_id']}").status_code == 500
    assert admin.get("/model").json()["images"] == 3


def test_events_past_their_retention_are_deleted(start, server):
    with server.site.database.write() as connection:
        for days in (29, 31):
            audit.note(connection, Actor(), "old", at=now() - timedelta(days=days), reason=str(days))
    admin = start(audit_days=30).admin
    eventually(
        lambda: [event["reason"] for event in admin.get("/audit?action=old").json()["items"]] == ["29"]
    )


@on_sqlite_only
def test_metrics_count_stages_and_decisions_and_name_nobody(admin, ada, people):
    admin.identify(people[0][0])
    admin.get(f"/subjects/{ada['subject_id']}")
    text = admin.get("/metrics").text
    assert 'rdlrr_decisions_total{action="identify",outcome="match"}' in text
    assert 'rdlrr_stage_seconds_count{stage="match"}' in text
    assert "rdlrr_subjects 1.0" in text
    assert 'route="/subjects/{subject_id}"' in text
    assert ada["subject_id"] not in text


def test_counters_are_there_before_anything_has_happened():
    with running_server() as server, Api(server.url, server.key) as admin:
        text = admin.get("/metrics").text
    assert 'rdlrr_lock_calls_total{outcome="failed"} 0.0' in text
    assert 'rdlrr_trainings_total{outcome="failed"} 0.0' in text
    assert 'rdlrr_decisions_total{action="attempt",outcome="denied"} 0.0' in text


def test_the_events_of_a_key_name_it_beside_the_key_that_acted(admin):
    made = admin.post("/keys", json={"name": "Desk", "role": "enroller"}).json()
    admin.delete(f"/keys/{made['id']}")
    events = admin.get("/audit?limit=2").json()["items"]
    assert [(e["action"], e["key_name"], e["target_name"], e["changes"]) for e in events] == [
        ("revoke_key", "RDLRR_ADMIN_KEY", "Desk", {"role": {"old": "enroller", "new": None}}),
        ("create_key", "RDLRR_ADMIN_KEY", "Desk", {"role": {"old": None, "new": "enroller"}}),
    ]


def test_the_events_of_a_door_hold_its_old_and_new_settings_and_outlive_it(server, admin):
    door, _ = server.door(groups=["Staff"])
    server.door(name="Back")
    lock = {"kind": "http", "url": "http://relay.example"}
    admin.patch(f"/doors/{door['id']}", json={"groups": [], "badge": True, "challenge": False, "lock": lock})
    admin.delete(f"/doors/{door['id']}")

    events = admin.get("/audit", params={"door_id": door["id"]}).json()["items"]
    assert [event["door_name"] for event in events] == ["Front"] * 5
    assert events[2]["changes"] == {
        "groups": {"old": ["Staff"], "new": []},
        "badge": {"old": False, "new": True},
        "lock": {"old": None, "new": "http"},
    }
    assert events[4]["changes"]["groups"] == {"old": None, "new": ["Staff"]}


@pytest.mark.parametrize(("status", "lock"), [(200, "opened"), (401, "failed"), (None, "none")])
def test_a_grant_says_what_the_lock_did(server, admin, ada, people, status, lock):
    with stub_http(lambda exchange: exchange.reply(status, b"")) as relay:
        door, kiosk = server.door(lock=status and {"kind": "http", "url": relay})
        kiosk.attempt([people[0][0]] * ATTEMPT_FRAMES)
        admin.post(f"/doors/{door['id']}/open")
    events = admin.get("/audit").json()["items"]
    assert {e["action"]: e["lock"] for e in events if e["lock"]} == {"attempt": lock, "open_door": lock}


def test_the_events_of_a_person_hold_their_access_and_none_of_their_words(server, admin, people):
    details = {"display_name": "Wilhelmina", "consent": "Wilhelmina signed", "groups": ["Staff"]}
    path = f"/subjects/{admin.enroll('Wilhelmina', people[0][:1], **details).json()['subject_id']}"
    words = {"subject": "Wilhelmina B", "display_name": None, "consent": "Withdrawn by Wilhelmina"}
    admin.patch(path, json={"suspended": True, "expires_at": "2099-01-01T00:00:00Z", "groups": [], **words})
    admin.delete(path)

    _, changed, enrolled = admin.get("/audit?limit=3").json()["items"]
    assert enrolled["changes"]["groups"] == {"old": None, "new": ["Staff"]}
    assert {name: (change["old"], change["new"]) for name, change in changed["changes"].items()} == {
        "subject": ("(hidden)", "(hidden)"),
        "display_name": ("(hidden)", None),
        "consent": ("given", "refused"),
        "suspended": (False, True),
        "expires_at": (None, "2099-01-01T00:00:00Z"),
        "groups": (["Staff"], []),
    }
    with server.site.database.connect() as connection:
        assert "Wilhelmina" not in str(connection.execute(select(tables.audit)).all())

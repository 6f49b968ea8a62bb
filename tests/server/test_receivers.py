"""Receivers, and what reaches a webhook."""

import threading
from datetime import timedelta
from io import BytesIO
from uuid import UUID, uuid4

import pytest

from app.access import presence
from app.access.evidence import ATTEMPT_FRAMES
from app.backup import open_archive, restore, write_archive
from app.outbox import messages, receivers
from app.outbox.turn import LEASE, Turn, is_free
from app.store import audit, doors
from app.store import receivers as stored
from app.store.audit import Actor
from app.store.tables import now
from tests.support.server import eventually, on_sqlite_only, refusal
from tests.support.stub_http import stub_http
from tests.support.webhook import SECRET, webhook_inbox


@pytest.fixture
def inbox():
    with webhook_inbox() as inbox:
        yield inbox


def add(admin, inbox, name="Guards", **fields):
    answer = admin.post("/receivers", json={"name": name, "target": inbox.target, **fields})
    return answer.raise_for_status().json()["id"]


def first_receiver(admin):
    return admin.get("/receivers").json()["items"][0]


def deny(connection, reason):
    audit.note(connection, Actor(), "attempt", door_id=uuid4(), outcome="denied", reason=reason)


def reasons(messages):
    return [message["data"]["reason"] for message in messages]


def test_what_happens_at_a_door_arrives_in_order_and_names_nobody(start, people, inbox):
    server = start(cooldown_after=2)
    admin = server.admin
    ada = admin.enroll("ada", people[0][:3], display_name="Ada Lovelace").json()
    add(admin, inbox)
    with stub_http(lambda exchange: exchange.reply(401, b"")) as relay:
        door, kiosk = server.door(lock={"kind": "http", "url": relay})
        kiosk.post("/heartbeat")
        kiosk.post("/heartbeat")
        kiosk.identify(people[0][0])
        attempt = kiosk.attempt([people[0][0]] * ATTEMPT_FRAMES)
    admin.patch(f"/doors/{door['id']}", json={"lock": None})
    admin.patch(f"/subjects/{ada['subject_id']}", json={"suspended": True})
    for _ in range(2):
        kiosk.attempt([people[0][0]] * ATTEMPT_FRAMES)
    admin.post(f"/doors/{door['id']}/open")

    expected = ["online", "granted", "lock_failed", "denied", "denied", "paused", "granted"]
    assert inbox.types(7) == [f"door.{name}" for name in expected]
    _, granted, failed, denied, _, _, remote = (message["data"] for message in inbox.taken)
    assert granted == {
        "door_id": door["id"],
        "door_name": "Front",
        "attempt_id": attempt["id"],
        "subject_id": ada["subject_id"],
        "remote": False,
        "reason": None,
        "explanation": None,
    }
    assert (failed["attempt_id"], "HTTP 401" in failed["explanation"]) == (attempt["id"], True)
    assert (denied["reason"], denied["explanation"], remote["remote"]) == ("suspended", "Suspended", True)
    assert "Lovelace" not in str(inbox.taken)


def test_names_go_only_where_chosen_and_never_after_an_erasure(server, admin, ada, people, inbox):
    receiver = add(admin, inbox, names=True, events=["granted"])
    _, kiosk = server.door()
    kiosk.post("/heartbeat")
    kiosk.attempt([people[0][0]] * ATTEMPT_FRAMES)
    assert inbox.types(1) == ["door.granted"]

    inbox.status = 503
    kiosk.attempt([people[0][0]] * ATTEMPT_FRAMES)
    admin.delete(f"/subjects/{ada['subject_id']}")
    eventually(lambda: first_receiver(admin)["error"])
    inbox.status = 200
    admin.patch(f"/receivers/{receiver}", json={})
    inbox.types(2)
    assert [message["data"]["display_name"] for message in inbox.taken] == ["Ada Lovelace", None]


def test_messages_wait_for_an_absent_receiver_through_a_restart(start, inbox):
    server, inbox.status = start(), 500
    add(server.admin, inbox)
    with server.site.database.write() as connection:
        for reason in "abc":
            deny(connection, reason)
    eventually(lambda: first_receiver(server.admin)["error"] == "The receiver answered HTTP 500.")
    assert first_receiver(server.admin)["waiting"] == 3
    assert 'rdlrr_receiver_failing{receiver="Guards"} 1.0' in server.admin.get("/metrics").text
    server.stop()

    inbox.status, admin = 200, start().admin
    eventually(lambda: not first_receiver(admin)["waiting"])
    assert reasons(inbox.taken) == ["a", "b", "c"]
    assert inbox.tried[0] == inbox.taken[0]  # with the same id
    eventually(lambda: first_receiver(admin)["error"] is None)


def test_two_replicas_send_each_message_once(start, inbox):
    one, other = start(), start()
    add(one.admin, inbox)
    for number in range(60):
        with (one, other)[number % 2].site.database.write() as connection:
            deny(connection, str(number))
        one.site.sender.wake()
        other.site.sender.wake()
    eventually(lambda: not first_receiver(one.admin)["waiting"])
    assert reasons(inbox.tried) == list(map(str, range(60)))


def test_the_turn_of_a_replica_that_died_is_taken_over(server, admin, inbox):
    receiver_id, database = UUID(add(admin, inbox)), server.site.database
    late = Turn.take(database, receiver_id, threading.Event())
    with database.write() as connection:
        deny(connection, "a")
    assert Turn.take(database, receiver_id, threading.Event()) is None

    inbox.answering.clear()
    with database.write() as connection:
        stored.change(connection, receiver_id, tried_at=now() - LEASE)
    eventually(lambda: inbox.tried)
    late.run()  # had it only stalled, it would now find the turn gone
    inbox.answering.set()
    eventually(lambda: not first_receiver(admin)["waiting"])
    assert reasons(inbox.tried) == ["a"]


@pytest.mark.parametrize("kind", ["postgres"])
def test_an_event_that_commits_after_a_later_one_is_sent_too(server, admin, inbox):
    add(admin, inbox)
    with server.site.database.write() as slow:
        deny(slow, "lower id")
        with server.site.database.write() as quick:
            deny(quick, "higher id")
        inbox.types(1)
    inbox.types(2)
    assert reasons(inbox.taken) == ["higher id", "lower id"]


def test_a_receiver_that_hangs_holds_up_no_door_and_no_other_receiver(server, admin, ada, people, inbox):
    with webhook_inbox() as hanging:
        hanging.answering.clear()
        add(admin, hanging, "Slow")
        add(admin, inbox)
        _, kiosk = server.door()
        for _ in range(2):
            assert kiosk.attempt([people[0][0]] * ATTEMPT_FRAMES)["outcome"] == "granted"
            eventually(lambda: hanging.tried)
        assert inbox.types(2) == ["door.granted"] * 2
        assert (hanging.taken, first_receiver(admin)["waiting"]) == ([], 2)


def test_what_is_no_longer_wanted_stops_blocking_the_rest(server, admin, inbox):
    receiver, inbox.status = add(admin, inbox), 400
    with server.site.database.write() as connection:
        deny(connection, "a")
        audit.note(connection, Actor(), "door_paused", door_id=uuid4())
    assert admin.patch(f"/receivers/{receiver}", json={"events": ["paused"]}).json()["waiting"] == 1


@on_sqlite_only
def test_a_failing_receiver_is_tried_ever_less_often_but_once_a_minute(server, admin, inbox):
    receiver_id = UUID(add(admin, inbox))

    def is_tried(failures, seconds):
        with server.site.database.write() as connection:
            stored.change(
                connection, receiver_id, failures=failures, tried_at=now() - timedelta(seconds=seconds)
            )
            return is_free(stored.get(connection, receiver_id))

    assert [is_tried(1, 1), is_tried(6, 20), is_tried(6, 32), is_tried(10**5, 60)] == [
        True,
        False,
        True,
        True,
    ]
    assert is_tried(6, -3600)  # the clock was set back


def test_a_silent_door_goes_offline_once_and_comes_back(server, admin, inbox, monkeypatch):
    add(admin, inbox)
    (door, kiosk), database = server.door(), server.site.database
    kiosk.post("/heartbeat")
    with database.write() as connection:
        doors.change(connection, UUID(door["id"]), last_heartbeat=now() - presence.SILENCE)
    watches = [presence.Watch(database), presence.Watch(database)]
    watches[0].look()
    assert admin.get("/audit?action=door_offline").json()["items"] == []  # it may be the server that was away

    monkeypatch.setattr(presence, "SILENCE", timedelta(microseconds=1))
    for watch in watches:
        watch.look()
    monkeypatch.setattr(presence, "SILENCE", timedelta(hours=1))
    kiosk.post("/heartbeat")
    assert inbox.types(3) == ["door.online", "door.offline", "door.online"]


@on_sqlite_only
def test_a_test_message_says_what_went_wrong(admin, inbox, certify, monkeypatch):
    path = f"/receivers/{add(admin, inbox)}"

    def outcome(**target):
        admin.patch(path, json={"target": inbox.target | target}).raise_for_status()
        return admin.post(f"{path}/test").json()["detail"]

    assert (outcome(), inbox.types(1)) == (None, ["door.test"])
    certificate = certify("receiver")
    with webhook_inbox(certificate.tls) as secure:
        assert "not trusted" in outcome(**secure.target)
        assert outcome(**secure.target, certificate=certificate.file.read_text()) is None
    assert "could not be reached" in outcome(**secure.target)
    inbox.answering.clear()
    monkeypatch.setattr(messages, "PATIENCE_SECONDS", 0.05)
    assert "in time" in outcome()


@on_sqlite_only
def test_secrets_are_never_shown_and_stay_with_their_host(admin, inbox):
    inbox.target |= {"url": f"{inbox.target['url']}/?token=hunter2", "headers": {"X-Key": "hunter2"}}
    path = f"/receivers/{add(admin, inbox)}"
    shown = first_receiver(admin)["target"]
    assert admin.patch(path, json={"target": shown, "names": True}).is_success
    assert admin.post(f"{path}/test").json()["delivered"]
    moved = admin.patch(path, json={"target": shown | {"url": "http://127.0.0.1:1"}})
    assert refusal(moved) == (422, "invalid_request")
    admin.delete(path)

    events = admin.get("/audit?limit=3").json()["items"]
    assert [(event["action"], event["target_name"]) for event in events] == [
        (f"{verb}_receiver", "Guards") for verb in ("remove", "update", "create")
    ]
    assert events[1]["changes"] == {"names": {"old": False, "new": True}}
    assert all(secret not in f"{shown} {events}" for secret in (SECRET, "hunter2"))


@on_sqlite_only
def test_a_damaged_receiver_says_so_and_stops_no_other(server, admin, inbox):
    damaged, _ = add(admin, inbox, "Damaged"), add(admin, inbox)
    with server.site.database.write() as connection:
        connection.exec_driver_sql("UPDATE receivers SET target = 'null' WHERE name = 'Damaged'")
        deny(connection, "a")
    eventually(lambda: inbox.taken and "damaged" in (first_receiver(admin)["error"] or ""))
    admin.patch(f"/receivers/{damaged}", json={"target": inbox.target})
    assert inbox.types(2) == ["door.denied"] * 2


@on_sqlite_only
def test_names_are_unique_and_receivers_are_few(admin, inbox, monkeypatch):
    monkeypatch.setattr(receivers, "MAX_RECEIVERS", 2)
    add(admin, inbox)
    other = add(admin, inbox, "Other")
    assert refusal(admin.patch(f"/receivers/{other}", json={"name": "GUARDS"})) == (409, "name_taken")
    third = admin.post("/receivers", json={"name": "Third", "target": inbox.target})
    assert refusal(third) == (409, "too_many_receivers")


def test_a_restore_brings_back_lost_receivers_and_undoes_no_later_choice(server, admin, inbox):
    removed, narrowed, lost = (
        add(admin, inbox, name, names=True) for name in ("Removed", "Narrowed", "Lost")
    )
    archive, database = BytesIO(), server.site.database
    with database.write() as connection:
        stored.change(connection, UUID(lost), turn=uuid4(), tried_at=now(), error="Long ago")
    write_archive(database, archive, "a passphrase")
    admin.delete(f"/receivers/{removed}")
    admin.patch(f"/receivers/{narrowed}", json={"names": False})
    with database.write() as connection:
        connection.exec_driver_sql("DELETE FROM receivers WHERE name = 'Lost'")

    with open_archive(BytesIO(archive.getvalue()), "a passphrase") as opened:
        assert restore(database, opened).receivers == ["Lost"]
    now_there = admin.get("/receivers").json()["items"]
    assert [(r["name"], r["names"], r["error"]) for r in now_there] == [
        ("Narrowed", False, None),
        ("Lost", True, None),
    ]
    assert admin.post(f"/receivers/{lost}/test").json()["delivered"]

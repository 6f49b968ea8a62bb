"""What reaches Mosquitto, and what Home Assistant would find there."""

import re
import subprocess

import pytest

from app.outbox import turn
from tests.support.broker import Mosquitto
from tests.support.server import eventually, on_sqlite_only, refusal

# As Home Assistant reads discovery topics: <prefix>/<component>/[<node_id>/]<object_id>/config
DISCOVERY = re.compile(r"homeassistant/(\w+)/(?:[a-zA-Z0-9_-]+/)?[a-zA-Z0-9_-]+/config")


@pytest.fixture
def broker(tmp_path):
    return Mosquitto(tmp_path)


def add(admin, broker, **target):
    fields = {"name": "Home", "target": {"kind": "mqtt", "url": broker.url, **target}}
    return f"/receivers/{admin.post('/receivers', json=fields).raise_for_status().json()['id']}"


def receiver(admin):
    return admin.get("/receivers").json()["items"][0]


def retained(broker, count):
    return eventually(lambda: len(topics := broker.retained()) == count and [topics])[0]


def test_home_assistant_discovers_each_door_and_hears_its_events(server, admin, broker):
    door, kiosk = server.door(name="Gate #1/+ {{ x }}")
    with broker.running(), broker.listening() as heard:
        add(admin, broker)
        topics = retained(broker, 3)
        entities = {found[1]: topics[topic] for topic in topics if (found := DISCOVERY.fullmatch(topic))}
        event, sensor = entities["event"], entities["binary_sensor"]
        assert event["device"] == sensor["device"]
        assert event["device"]["name"] == door["name"]
        assert event["unique_id"] != sensor["unique_id"]
        assert topics[sensor["state_topic"]] == sensor["payload_off"]

        kiosk.post("/heartbeat")
        admin.post(f"/doors/{door['id']}/open")
        eventually(lambda: broker.retained()[sensor["state_topic"]] == sensor["payload_on"])
        eventually(lambda: sum(topic == event["state_topic"] for topic, _ in heard) == 2)
        events = [payload for topic, payload in heard if topic == f"rdlrr/{door['id']}/event"]
        assert [payload["event_type"] for payload in events] == ["online", "granted"]
        assert {"online", "granted"} < set(event["event_types"])
        assert event["state_topic"] not in broker.retained()  # or a restart would replay the last grant


@on_sqlite_only
def test_doors_are_renamed_and_forgotten(server, admin, broker):
    with broker.running():
        path = add(admin, broker, topic="site/north")
        (front, _), (back, _) = server.door(), server.door(name="Back")
        assert f"site/north/{back['id']}/status" in retained(broker, 6)
        admin.patch(f"/doors/{front['id']}", json={"name": "Lobby"})
        admin.delete(f"/doors/{back['id']}")
        eventually(lambda: "Lobby" in str(retained(broker, 3)))

        admin.patch(path, json={"target": {"kind": "mqtt", "url": broker.url, "discovery": None}})
        assert eventually(lambda: broker.retained() == {f"rdlrr/{front['id']}/status": "offline"})
        admin.delete(path)
        assert broker.retained() == {}


@on_sqlite_only
def test_a_broker_that_was_away_gets_what_it_missed_and_what_it_forgot(server, admin, broker, monkeypatch):
    door, _ = server.door()
    with broker.running():
        add(admin, broker)
        retained(broker, 3)
    admin.post(f"/doors/{door['id']}/open")
    eventually(lambda: "could not be reached" in (receiver(admin)["error"] or ""))
    assert receiver(admin)["waiting"] == 1

    monkeypatch.setattr(turn, "ANNOUNCE_EVERY", turn.ANNOUNCE_EVERY / 600)
    with broker.running():
        eventually(lambda: not receiver(admin)["waiting"])
        retained(broker, 3)


@on_sqlite_only
def test_a_message_that_the_broker_refuses_is_not_lost(server, admin, broker, tmp_path):
    passwords, rights = tmp_path / "passwords", tmp_path / "rights"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "doors", "hunter2"], check=True)
    rights.write_text("user doors\ntopic write rdlrr/+/status\n")
    door, _ = server.door()
    with broker.running(f"password_file {passwords}", f"acl_file {rights}"):
        path = add(admin, broker, username="doors", password="wrong", discovery=None)
        assert "refused the connection" in admin.post(f"{path}/test").json()["detail"]

        target = receiver(admin)["target"]
        assert target["password"] == "********"
        admin.patch(path, json={"target": target | {"password": "hunter2"}})
        admin.patch(path, json={"target": target})
        admin.post(f"/doors/{door['id']}/open")
        eventually(lambda: "/event: Not authorized" in (receiver(admin)["error"] or ""))
        assert receiver(admin)["waiting"] == 1
    elsewhere = admin.patch(path, json={"target": target | {"url": "mqtt://127.0.0.1:1"}})
    assert refusal(elsewhere) == (422, "invalid_request")


@on_sqlite_only
def test_a_brokers_certificate_must_be_trusted_and_bear_its_name(admin, broker, certify):
    file = certify("localhost").file

    def outcome(host, **target):
        path = add(admin, broker, url=f"mqtts://{host}:{broker.port}", **target)
        detail = admin.post(f"{path}/test").json()["detail"]
        admin.delete(path)
        return detail

    with broker.running(f"certfile {file}", f"keyfile {file.with_name('key')}"):
        assert outcome("localhost", certificate=file.read_text()) is None
        assert "not trusted" in outcome("localhost")
        assert "not trusted" in outcome("127.0.0.1", certificate=file.read_text())
        assert "takes TLS" in admin.post(f"{add(admin, broker)}/test").json()["detail"]


@on_sqlite_only
def test_a_broker_that_is_set_wrongly_is_refused(admin):
    for wrong in (
        {"url": "http://127.0.0.1"},
        {"url": "mqtt://me:hunter2@127.0.0.1"},
        {"url": "mqtt://127.0.0.1/topic"},
        {"topic": "doors/#"},
        {"topic": "$SYS"},
        {"discovery": "a//b"},
        {"password": "hunter2"},
    ):
        target = {"kind": "mqtt", "url": "mqtt://127.0.0.1:1", **wrong}
        answer = admin.post("/receivers", json={"name": "Home", "target": target})
        assert refusal(answer) == (422, "invalid_request"), wrong
        assert "hunter2" not in answer.text

import base64
import time
from datetime import timedelta

import pytest
from standardwebhooks import Webhook

from app.access import doors
from app.access.evidence import ATTEMPT_FRAMES
from app.scratch import free_port
from tests.support.server import on_sqlite_only, refusal
from tests.support.stub_http import stub_http

SECRET = "whsec_" + base64.b64encode(bytes(range(24))).decode()


class Relay:
    def __init__(self):
        self.calls, self.statuses, self.delay = [], [], 0

    def __call__(self, exchange):
        self.calls.append(exchange)
        time.sleep(self.delay)
        exchange.reply(self.statuses.pop(0) if self.statuses else 200, b"", {"Location": "/elsewhere"})


@pytest.fixture
def relay():
    with stub_http(relay := Relay()) as url:
        relay.url = url
        yield relay


def test_a_grant_fires_its_own_doors_lock_and_nothing_else_does(server, admin, ada, people, relay):
    address = relay.url.replace("//", "//admin:hunter2@")
    lock = {"kind": "http", "url": f"{address}/front?turn=on", "method": "POST", "body": '{"on": true}'}
    _, kiosk = server.door(lock=lock)
    server.door(lock={"kind": "http", "url": f"{relay.url}/back"})
    kiosk.identify(people[0][0])
    kiosk.attempt([people[5][0]] * ATTEMPT_FRAMES)
    assert relay.calls == []

    assert kiosk.attempt([people[0][0]] * ATTEMPT_FRAMES)["lock"] == "opened"

    [call] = relay.calls
    assert (call.command, call.path, call.body) == ("POST", "/front?turn=on", b'{"on": true}')
    assert call.headers["Authorization"] == "Basic " + base64.b64encode(b"admin:hunter2").decode()
    assert "hunter2" not in kiosk.post("/heartbeat").text + admin.get("/audit").text


@on_sqlite_only
def test_a_webhook_is_signed_and_a_retry_is_the_same_message(server, admin, relay):
    door, _ = server.door(lock={"kind": "webhook", "url": relay.url, "secret": SECRET})
    relay.statuses = [503]
    assert admin.post(f"/doors/{door['id']}/open").json()["lock"] == "opened"

    first, second = relay.calls
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert Webhook(SECRET).verify(second.body, dict(second.headers))["data"]["door_id"] == door["id"]
    events = admin.get("/audit?limit=2").json()["items"]
    assert [(e["action"], e["outcome"]) for e in events] == [("lock", "opened"), ("open_door", "granted")]


@on_sqlite_only
def test_a_lock_that_redirects_stalls_or_is_absent_fails_with_the_cause(server, admin, relay, monkeypatch):
    def opening(url):
        door, _ = server.door(lock={"kind": "http", "url": url})
        answer = admin.post(f"/doors/{door['id']}/open").json()
        assert answer["lock"] == "failed"
        return answer["detail"]

    relay.statuses = [302]
    assert (opening(relay.url), len(relay.calls)) == ("The lock answered HTTP 302.", 1)
    monkeypatch.setattr("app.access.opening.OPEN_WITHIN_SECONDS", 0.4)
    assert "could not be reached" in opening(f"http://127.0.0.1:{free_port()}")
    relay.delay = 1
    assert "in time" in opening(relay.url)


def test_a_door_is_changed_field_by_field_and_removed_with_its_keys(server, admin):
    door, kiosk = server.door(groups=["lab"], lock={"kind": "http", "url": "http://relay.example"})
    path = f"/doors/{door['id']}"
    assert door["lock"] == {"kind": "http", "url": "http://relay.example", "method": "GET", "body": None}
    assert admin.patch(path, json={"name": "Side", "lock": None}).json() == door | {
        "name": "Side",
        "lock": None,
    }
    weak = {"lock": {"kind": "webhook", "url": "http://relay.example", "secret": "hunter2"}}
    assert refusal(admin.patch(path, json=weak)) == (422, "invalid_request")
    kiosk.post("/heartbeat")
    kiosk.attempt([])
    assert admin.get("/doors").json()["items"][0]["last_heartbeat"]

    assert admin.delete(path).status_code == 204

    assert refusal(admin.get(path)) == (404, "door_not_found")
    assert refusal(kiosk.post("/heartbeat")) == (401, "invalid_key")


def test_a_pairing_code_is_worth_one_key_for_a_short_time(server, admin, monkeypatch):
    door, _ = server.door()

    def offer():
        return admin.post(f"/doors/{door['id']}/pairing").json()

    replaced, pairing = offer(), offer()
    assert pairing["url"] == f"{server.url}/kiosk#{pairing['code']}"
    assert pairing["qr"].startswith("data:image/svg+xml")
    assert refusal(server.client(pairing["code"]).get("/me")) == (401, "invalid_key")
    paired = server.client(pairing["code"].lower()).post("/pair").json()
    assert server.client(paired["key"]).get("/me").json()["door"] == paired["door"]
    assert paired["door"]["id"] == door["id"]

    def traded(code):
        return refusal(server.client(code).post("/pair"))

    assert traded(pairing["code"]) == traded(replaced["code"]) == (401, "invalid_code")
    monkeypatch.setattr(doors, "PAIRING_LIFETIME", timedelta(0))
    assert traded(offer()["code"]) == (401, "invalid_code")


@on_sqlite_only
def test_a_challenge_that_crops_could_never_meet_is_refused(server, admin):
    door, _ = server.door()
    for answer in (
        admin.post("/doors", json={"name": "Side"}),
        admin.patch(f"/doors/{door['id']}", json={"challenge": True}),
    ):
        assert refusal(answer) == (422, "challenge_needs_photos")

"""Signing in to real kinds of lock, and keeping their secrets."""

import asyncio
import base64
import threading
from types import SimpleNamespace

import pytest

from app.access import opening
from app.access.locks import HIDDEN
from tests.support.relays import HomeAssistant, Shelly
from tests.support.server import on_sqlite_only, refusal
from tests.support.stub_http import stub_http

pytestmark = on_sqlite_only

PASSWORD = 'hünter2 :/@"'


class Door:
    def __init__(self, server, **lock):
        self.admin, self.created = server.admin, server.door(lock={"kind": "http", **lock})[0]
        self.path = f"/doors/{self.created['id']}"

    def open(self):
        answer = self.admin.post(f"{self.path}/open").json()
        return answer["detail"] or answer["lock"]

    def change(self, **fields):
        return self.admin.patch(self.path, json={"lock": self.admin.get(self.path).json()["lock"] | fields})


def test_a_shelly_is_opened_with_one_nonce_and_never_sees_the_password(server):
    with stub_http(shelly := Shelly(PASSWORD)) as url:
        door = Door(server, url=url + Shelly.PATH, username="admin", password=PASSWORD)
        assert [door.open() for _ in range(3)] == ["opened"] * 3
        assert (shelly.openings, shelly.schemes) == (3, ["", "Digest", "Digest", "Digest"])

        shelly.nonces.clear()  # it has restarted
        assert door.open() == "opened"
        shelly.nonces.clear()
        shelly.is_full = True
        assert (door.open(), shelly.openings) == ("opened", 5)

        shelly.schemes.clear()
        door.change(password="wrong")
        assert door.open() == "The lock answered HTTP 401. Check its password or token."
        assert shelly.schemes == ["", "Digest"]
        shelly.algorithm = "SHA-512-256"
        assert "401" in door.open()


def test_a_password_in_the_address_opens_a_shelly_too(server):
    with stub_http(shelly := Shelly("p@ss")) as url:
        door = Door(server, url=url.replace("//", "//admin:p%40ss@") + Shelly.PATH)
        assert (door.open(), door.open()) == ("opened", "opened")
    assert shelly.schemes == ["Basic", "Digest", "Digest"]


def test_a_relay_that_asks_for_basic_gets_it(server):
    def relay(exchange):
        is_known = exchange.headers["Authorization"] == f"Basic {base64.b64encode(b'u:p').decode()}"
        exchange.reply(200 if is_known else 401, b"", {"WWW-Authenticate": 'Basic realm="relay"'})

    with stub_http(relay) as url:
        assert Door(server, url=url, username="u", password="p").open() == "opened"


def test_home_assistant_gets_its_token(server):
    with stub_http(home := HomeAssistant("token")) as url:
        lock = {"url": url + home.PATH, "method": "POST", "body": '{"entity_id": "lock.front"}'}
        assert "token" in Door(server, **lock).open()
        assert Door(server, **lock, headers={"Authorization": "Bearer token\n"}).open() == "opened"
    assert home.opened == ["lock.front"]


def test_a_relays_own_certificate_is_trusted_and_no_other(server, certify):
    own, other, calls = certify("relay"), certify("relay"), []
    with stub_http(lambda exchange: (calls.append(exchange), exchange.reply(200, b"")), own.tls) as url:
        door = Door(server, url=url)
        assert "certificate is not trusted" in door.open()
        door.change(certificate=other.file.read_text()).raise_for_status()
        assert "certificate is not trusted" in door.open()
        assert not calls
        door.change(certificate="subject=CN = relay\n" + own.file.read_text().replace("\n", "\r\n"))
        assert door.open() == "opened"


@pytest.mark.parametrize(
    "lock",
    [
        {"username": "admin", "password": "hunter2", "headers": {"X-Key": "hunter2"}},
        {"url": "http://admin:hunter2@relay.example/open?Password=hunter2&id=0&api_key=hunter2"},
        {"url": "http://admin:hunter2@hunter2@relay.example/open"},
        {"kind": "webhook", "secret": "whsec_" + "hunter2" * 4},
    ],
)
def test_secrets_are_never_shown_and_are_kept_only_for_the_same_host(server, admin, lock):
    door = Door(server, **{"url": "http://relay.example/open"} | lock)
    shown = door.created["lock"]
    moved = door.change(url=shown["url"].replace("/open", "/front"))
    answers = [moved.raise_for_status(), *map(admin.get, ("/doors", door.path, "/audit"))]
    assert "hunter2" not in str(shown) + "".join(answer.text for answer in answers)

    with server.site.database.connect() as connection:
        stored = connection.exec_driver_sql("SELECT lock FROM doors").scalar_one()
    assert HIDDEN not in stored
    assert stored.count("hunter2") == str(lock).count("hunter2")
    for answer in (
        door.change(url=shown["url"].replace("relay.", "other.")),
        admin.post("/doors", json={"name": "Copy", "challenge": False, "lock": shown}),
    ):
        assert refusal(answer) == (422, "invalid_request")
        assert HIDDEN in answer.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"headers": {"X-Key": "a\r\nHost: b"}}, "one line"),
        ({"headers": {"Bearer token": "a"}}, "a name"),
        ({"headers": {"Content-Length": "1"}}, "leave out"),
        ({"username": "admin"}, "both"),
        ({"username": "a", "password": "b", "headers": {"authorization": "c"}}, "one way"),
        (
            {"certificate": "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"},
            "whole certificate",
        ),
    ],
)
def test_a_lock_that_could_not_be_called_is_refused_with_the_cause(server, fields, cause):
    assert cause in Door(server, url="https://relay.example").change(**fields).json()["detail"]


def test_a_call_that_may_have_arrived_is_not_made_again(server):
    calls = []
    with stub_http(calls.append) as url:  # it hangs up without a word
        assert "may have opened" in Door(server, url=url).open()
    assert len(calls) == 1


@pytest.mark.usefixtures("kind")
def test_a_lock_that_refuses_and_then_falls_silent_is_not_taken_for_shut(monkeypatch):
    monkeypatch.setattr(opening, "OPEN_WITHIN_SECONDS", 1)
    statuses, over = [503], threading.Event()
    with stub_http(lambda exchange: exchange.reply(statuses.pop(), b"") if statuses else over.wait()) as url:
        door = SimpleNamespace(id=None, lock={"kind": "http", "url": url})
        answer = asyncio.run(opening.Locks().open(door))
        over.set()
    assert (answer.lock, answer.is_shut) == ("failed", False)

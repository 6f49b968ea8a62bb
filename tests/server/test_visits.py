"""The rules of a visit, with the kiosk's loop before a real server. A frame is a letter, and half a second.

Beside the letters of `tests.support.doorway`, `_` is a lost camera, and `!` is an A whose reply is lost.
"""

import json
import socket
from datetime import timedelta
from uuid import UUID

import pytest
from sqlalchemy import select

from app.access import opening, visits
from app.access.glimpse import Lookout
from app.store import tables
from kiosk import Client, Unreachable
from kiosk.door.frames import Frame, NoPicture
from kiosk.door.loop import DoorLoop
from tests.support.doorway import Scripted
from tests.support.server import eventually, on_sqlite_only, refusal


class Door:
    def __init__(self, server, capsys, **fields):
        self.server, self.capsys = server, capsys
        self.door, self.kiosk = server.door(
            **{"lock": {"kind": "http", "url": f"{server.url}/healthz"}} | fields
        )
        self.shown, self.relayed = [], []

    def play(self, script, badges=None):
        """The kiosk's lines. `badges` says at which frame each is read."""
        key, swipes = self.kiosk.headers["authorization"].split()[1], badges or {}
        with Client(self.server.url, key) as client:
            watch = client.watch

            def watched(image, **fields):
                answer = watch(image.replace(b"!", b"A"), **fields)
                if image == b"!":
                    raise Unreachable("gone")
                self.shown += [answer["show"]] if self.shown[-1:] != [answer["show"]] else []
                return answer

            def frames():
                for self.tick, letter in enumerate(script):
                    yield NoPicture("none") if letter == "_" else Frame(self.tick / 2, letter.encode())

            client.watch = watched
            DoorLoop(client, lambda: swipes.get(self.tick), self.relayed.append).run(frames())
        lines = [json.loads(line) for line in self.capsys.readouterr().out.splitlines()]
        assert len(self.relayed) == sum(line["outcome"] == "granted" for line in lines)
        return [line["subject"] or line["outcome"] for line in lines]

    def events(self, action):
        query = {"action": action, "door_id": self.door["id"]}
        return self.server.admin.get("/audit", params=query).json()["items"][::-1]

    @property
    def decisions(self):
        return [event["reason"] or event["subject"] for event in self.events("attempt")]

    def send(self, letters, kiosk=None, **fields):
        post = (kiosk or self.kiosk).post
        return [post("/doorway/frames", files={"image": each.encode()}, data=fields) for each in letters][-1]


@pytest.fixture
def door(server, people, monkeypatch, capsys):
    ids = {
        name: UUID(server.admin.enroll(name, photos[:1], force=True).json()["subject_id"])
        for name, photos in zip("AB", people, strict=False)
    }
    monkeypatch.setattr(Lookout, "glimpse", lambda _, frame, *a, **k: Scripted(frame.decode(), ids))
    return lambda **fields: Door(server, capsys, **fields)


UNKNOWN = "below_threshold"
STORIES = {
    "lingering is one visit": ("A" * 60, ["A"]),
    "so is leaving for two seconds": ("AAA....AAAA....AAAA", ["A"]),
    "so is going unrecognised": ("AAA" + "a" * 30 + "AAAA", ["A"]),
    "so is looking away for long": ("AAA" + "<" * 30 + "AAAA", ["A"]),
    "so is leaning back": ("AAA,,,,,,,,,,AAAA", ["A"]),
    "coming back is another": ("AAA.......AAA", ["A", "A"]),
    "also through a queue": ("AAA" + "x" * 22 + "AAA", ["A", UNKNOWN, "A"]),
    "the next person need not wait": ("AAABBB", ["A", "B"]),
    "nor need a stranger, or a mask": ("BBBxxxmmm", ["B", UNKNOWN, "covered"]),
    "people who take turns have one visit each": ("AAAxxxBBByyy" * 3, ["A", UNKNOWN, "B", UNKNOWN]),
    "a stranger who stays is denied once": ("x" * 60 + "AAA", [UNKNOWN, "A"]),
    "somebody recognised at last has another try": ("aaaaaaAAA", [UNKNOWN, "A"]),
    "though not long after": ("a" * 20 + "AAA", [UNKNOWN]),
    "unless a mask has come off": ("m" * 40 + "AAA", ["covered", "A"]),
    "and not without end": ("aaa" + "Aaa" * 9, [UNKNOWN] * 3),
    "a mask that stays on is denied once": ("m" * 60 + "BBB", ["covered", "B"]),
    "a mask that comes off is not denied": ("mmmmm..AAA", ["A"]),
    "the next person does not inherit a mask's attempt": ("mmmmBBBBB", ["covered", "B"]),
    "a picture is refused": ("p" * 20, ["picture"]),
    "and one live frame does not save it": ("ppA", ["picture"]),
    "a glance is no visit": ("x....y....zz...." * 4, []),
    "nor is walking past": ("123....321...." * 4, []),
    "nor is standing far off, or in profile": ("," * 9 + "<" * 9, []),
    "two frames of one person do not admit the next": ("AA....xxx", [UNKNOWN]),
    "not even across an outage": ("AA_________xxxx", [UNKNOWN]),
    "a lost camera is not an empty doorway": ("AAA.__________.AAAA", ["A"]),
}


@on_sqlite_only
def test_one_decision_a_visit_and_one_lock_call_a_grant(door, admin):
    for story, (script, decisions) in STORIES.items():
        front = door()
        lines = [line for line in front.play(script) if line != "error"]
        assert front.decisions == decisions, story
        assert lines == ([each if each in "AB" else "denied" for each in decisions] or ["denied"]), story
        assert len(front.events("lock")) == sum(each in "AB" for each in decisions), story
        assert "cooldown" not in front.shown, story
    assert not admin.get("/audit?action=identify").json()["items"]


def test_what_the_screen_says(door):
    front = door()
    front.play("..,,mmmmAAAAAAAAAAxxxxxxxxxxxx........")
    assert front.shown == [
        *("idle", "come_closer", "look", "uncover", "look", "granted", "lingering"),
        *("look", "denied", "idle"),
    ]


@on_sqlite_only
def test_a_grant_whose_reply_is_lost_is_told_again_but_only_to_its_owner(door):
    front, back = door(), door()
    assert front.play("AA!" + "A" * 20) == ["error", "A"]
    assert (front.decisions, len(front.events("lock"))) == (["A"], 1)
    assert back.play("AA!" + "x" * 20) == ["error", "denied"]


@on_sqlite_only
def test_a_lock_that_refuses_is_tried_again_and_a_silent_one_is_not(door, server, monkeypatch):
    refusing = door(lock={"kind": "http", "url": f"{server.url}/no-relay"})
    assert refusing.play("A" * 60) == ["A"] * 3
    assert set(refusing.shown) == {"look", "lock_failed"}

    monkeypatch.setattr(opening, "OPEN_WITHIN_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as relay:
        silent = door(lock={"kind": "http", "url": f"http://127.0.0.1:{relay.getsockname()[1]}"})
        assert silent.play("A" * 60 + "......." + "AAA") == ["A"] * 2


@on_sqlite_only
@pytest.mark.parametrize(
    ("script", "badges", "decisions"),
    [
        pytest.param("A" * 9, {}, [], id="a face alone"),
        pytest.param("A" * 30, dict.fromkeys(range(30), "A"), ["A"], id="read again and again"),
        pytest.param("AAAABBBBB", {0: "A", 3: "A"}, ["A"], id="read twice, and not left to the next face"),
        pytest.param("AAAAAAABBB", {0: "A", 4: "B"}, ["A", "B"], id="read while the last person is in view"),
        pytest.param("AAAAAAAAA", {0: "B", 5: "A"}, [UNKNOWN, "A"], id="the wrong one, then the right one"),
        pytest.param("AAAAAAAAA", {0: "9", 5: "9"}, ["unknown_badge"], id="nobody's"),
        pytest.param("." * 22 + "AAA", {0: "A"}, [], id="read too long ago"),
    ],
)
def test_badges(door, script, badges, decisions):
    front = door(badge=True)
    front.play(script, badges)
    assert front.decisions == decisions


@on_sqlite_only
def test_five_strangers_in_a_row_pause_the_door(door):
    front = door()
    front.play("qqqrrrssstttuuuAAAAAAAAA")
    assert (front.decisions, front.shown[-1]) == ([UNKNOWN] * 5, "cooldown")
    assert 0 < front.send("A").json()["retry_after"] <= 15


def test_a_visit_crosses_replicas_and_is_forgotten_when_its_kiosk_falls_silent(door, start, monkeypatch):
    front = door()
    elsewhere = start().client(front.kiosk.headers["authorization"].split()[1])

    def rows():
        with front.server.site.database.connect() as connection:
            return connection.execute(select(tables.doorways)).all()

    assert (front.send("..,").json()["show"], rows()) == ("come_closer", [])
    front.send("BB", interval=0.2)
    assert front.send("B", elsewhere, interval=0.2).json()["subject"] == "B"
    assert front.send("BBB", interval=0.2).json()["show"] == "granted"
    assert front.send("mmm", interval=0.2).json()["show"] == "uncover"
    monkeypatch.setattr(visits, "KEPT", timedelta(0))
    eventually(lambda: not rows())
    assert front.decisions == ["B", "covered"]


@on_sqlite_only
@pytest.mark.parametrize("interval", ["-1", "nan", "inf", "soon"])
def test_time_only_goes_forward(door, interval):
    assert refusal(door().send("A", interval=interval)) == (422, "invalid_request")

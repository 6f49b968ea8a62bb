"""The loop against a scripted server, where a frame is a letter and a tick is half a second.

A and B are enrolled, x is a stranger, `.` an empty doorway, `!` a server fault and `_` a lost camera.
"""

import json

import pytest

from kiosk import Refused, Unreachable
from kiosk.door.frames import Frame
from kiosk.door.loop import DoorLoop


def refusal(status, code, retry_after=None):
    return Refused(status, {"code": code, "detail": code}, retry_after)


class ScriptedServer:
    """Decides on the second face of an attempt, and lets an attempt expire on its fourth frame."""

    def __init__(self, badge=False, refusals=()):
        self.wants_badge, self.refusals = badge, list(refusals)
        self.fired, self.badges, self.heartbeats, self.ended = [], [], 0, 0

    def heartbeat(self):
        self.heartbeats += 1
        return {"door": {"badge": self.wants_badge}}

    def identify(self, image):
        who = self._look(image)
        if who == ".":
            raise refusal(422, "no_face")
        return (
            {"decision": "match", "subject": who}
            if who.isupper()
            else {"decision": "unknown", "subject": None}
        )

    def start_attempt(self, badge):
        if self.refusals:
            raise self.refusals.pop(0)
        self.badges.append(badge)
        self.seen = ""
        return {"id": str(len(self.badges))}

    def send_frame(self, attempt_id, image):
        who = self._look(image)
        self.seen += who
        attempt = {"id": attempt_id, "outcome": "pending", "prompt": "look", "face_seen": who != "."}
        faces = self.seen.replace(".", "")
        if faces in ("AA", "BB"):
            self.fired.append(who)
            return attempt | {"outcome": "granted", "subject": who, "display_name": None, "lock": "opened"}
        return attempt | {"outcome": "denied"} if len(faces) == 2 or len(self.seen) == 4 else attempt

    def end_attempt(self, attempt_id):
        self.ended += 1

    def _look(self, image):
        if image == b"!":
            raise Unreachable("gone")
        return image.decode()


@pytest.fixture
def play(capsys):
    def play(script, server, badges=()):
        opened, swipes = [], iter(badges)
        loop = DoorLoop(server, lambda: next(swipes, None), lambda attempt: opened.append(attempt["subject"]))
        loop.run(None if who == "_" else Frame(tick / 2, who.encode()) for tick, who in enumerate(script))
        assert opened == server.fired
        lines = map(json.loads, capsys.readouterr().out.splitlines())
        return [line["subject"] or line["outcome"] for line in lines]

    return play


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        pytest.param("A" * 200, ["A"], id="lingering is one visit"),
        pytest.param("AA....AAAA....AAAA", ["A"], id="so is looking away"),
        pytest.param("AAxxxxxxxxxxxxAAAA", ["A"], id="so is going unrecognised"),
        pytest.param("AA........AA", ["A", "A"], id="coming back is another"),
        pytest.param("AAABBBB", ["A", "B"], id="the next person need not wait"),
        pytest.param("AABxxxxxAAAAAA", ["A", "denied"], id="a denial in between does not end a visit"),
        pytest.param("AA" + "." * 30, ["A"], id="idle attempts are silent"),
        pytest.param("xx....AA", ["denied", "A"], id="a stranger is denied"),
        pytest.param("A", ["denied"], id="cut short"),
        pytest.param("......", ["denied"], id="a source with nobody in it"),
        pytest.param("A!!!!!!!!!!!!AA", ["error", "A"], id="an outage is one line"),
        pytest.param("A___AA", ["error", "A"], id="so is a lost camera"),
        pytest.param("AA.__________.AAAA", ["A", "error"], id="a lost camera is not an empty doorway"),
        pytest.param("AA.!!!!!!!!.AAAA", ["A", "error"], id="nor is a lost server"),
    ],
)
def test_what_the_kiosk_reports(play, script, lines):
    assert play(script, ScriptedServer()) == lines


def test_an_attempt_cut_short_is_ended_on_the_server(play):
    play("A", server := ScriptedServer())
    assert server.ended == 1


def test_a_heartbeat_every_fifteen_seconds(play):
    play("." * 61, server := ScriptedServer())
    assert server.heartbeats == 3


@pytest.mark.parametrize(("frames", "lines"), [(20, ["denied"]), (22, ["A"])])
def test_a_cooldown_is_sat_out(play, frames, lines):
    assert play("A" * frames, ScriptedServer(refusals=[refusal(429, "cooldown", 10)])) == lines


def test_a_rejected_key_ends_the_loop(play, capsys):
    with pytest.raises(Refused):
        play("AAAA", ScriptedServer(refusals=[refusal(401, "bad_key")]))
    assert json.loads(capsys.readouterr().out)["error"] == "bad_key"


def test_a_badge_door_waits_for_a_badge_and_takes_it_once_a_visit(play):
    server = ScriptedServer(badge=True)
    assert play("AAAAAABB", server, [None, None, "7", "7", "7", "8"]) == ["A", "B"]
    assert server.badges == ["7", "8"]

"""The loop's faults, against a scripted server. A frame is a letter, and half a second.

A is granted at once, `.` is an empty doorway, `!` a server fault and `_` a lost camera.
"""

import json
from unittest.mock import Mock

import pytest

from kiosk import Refused, Unreachable
from kiosk.door.badges import ReaderLost
from kiosk.door.frames import Frame, NoPicture
from kiosk.door.loop import DoorLoop

IDLE = {"show": "idle", "attempt": None, "outcome": None, "subject": None, "display_name": None, "lock": None}


def refusal(status, code, retry_after=None):
    return Refused(status, {"code": code, "detail": code}, retry_after)


class ScriptedServer:
    def __init__(self, refusals=()):
        self.refusals, self.intervals, self.heartbeats, self.stopped = list(refusals), [], 0, False

    def heartbeat(self):
        self.heartbeats += 1
        return {"door": {"badge": False, "pin": True}}

    def watch(self, image, badge, interval, rearm):
        if self.refusals:
            raise self.refusals.pop(0)
        if image == b"!":
            raise Unreachable("gone")
        self.intervals.append(interval)
        granted = {"show": "granted", "attempt": "1", "outcome": "granted", "subject": "A"}
        return IDLE | granted if image == b"A" else IDLE

    def try_pin(self, badge, pin):
        return IDLE | {"show": "granted", "attempt": pin, "outcome": "granted", "subject": f"{badge} {pin}"}

    def stop_watching(self):
        self.stopped = True
        return IDLE


@pytest.fixture
def play(capsys):
    def play(script, server, next_line=lambda: None):
        frames = (Frame(tick / 2, who.encode()) for tick, who in enumerate(script))
        DoorLoop(server, next_line).run(NoPicture("Unplugged.") if f.image == b"_" else f for f in frames)
        assert server.stopped
        lines = map(json.loads, capsys.readouterr().out.splitlines())
        return [line["subject"] or line.get("detail") or line["outcome"] for line in lines]

    return play


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        pytest.param("AAAA", ["A"], id="a decision that is told again is one line"),
        pytest.param("......", ["denied"], id="a source with nobody in it"),
        pytest.param(".!!!!!!!!!!!!AA", ["gone", "A"], id="an outage is one line"),
        pytest.param(".___AA", ["Unplugged.", "A"], id="so is a lost camera"),
    ],
)
def test_what_the_kiosk_reports(play, script, lines):
    assert play(script, ScriptedServer()) == lines


def test_each_cause_of_a_lost_camera_is_told_once(capsys):
    DoorLoop(ScriptedServer(), lambda: None).run(map(NoPicture, ["silent", "silent", "password", "password"]))
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    assert [line["detail"] for line in lines] == ["silent", "password"]


def test_a_lost_badge_reader_is_a_line_and_ends_the_loop(capsys):
    server = ScriptedServer()
    server.heartbeat = lambda: {"door": {"badge": True, "pin": False}}
    with pytest.raises(ReaderLost):
        DoorLoop(server, Mock(side_effect=ReaderLost("Unplugged."))).run([Frame(0, b"A")])
    assert json.loads(capsys.readouterr().out)["error"] == "badge_reader_lost"


def test_the_server_is_told_how_long_it_saw_nothing(play):
    play("..__.!!!!.", server := ScriptedServer())
    assert server.intervals == [None, 0.5, 1.5, 2.5]


@pytest.mark.parametrize(
    ("is_live", "line", "sent"),
    [
        pytest.param(True, None, [1, 2, 2, 1], id="a camera"),
        pytest.param(False, None, [1] * 6, id="a folder"),
        pytest.param(True, "1001", [1] * 6, id="a badge does not wait"),
    ],
)
def test_fewer_frames_are_sent_of_somebody_who_was_let_in(is_live, line, sent):
    frames = [Frame(tick / 4, who.encode()) for tick, who in enumerate(".AAA...")]
    DoorLoop(server := ScriptedServer(), lambda: line, is_live=is_live).run(frames)
    assert [4 * seconds for seconds in server.intervals[1:]] == sent


def test_a_heartbeat_every_fifteen_seconds(play):
    play("." * 61, server := ScriptedServer())
    assert server.heartbeats == 3


@pytest.mark.parametrize(("frames", "lines"), [(20, ["denied"]), (21, ["A"])])
def test_a_rate_limit_is_sat_out(play, frames, lines):
    assert play("A" * frames, ScriptedServer(refusals=[refusal(429, "rate_limited", 10)])) == lines


def test_a_rejected_key_ends_the_loop(play, capsys):
    with pytest.raises(Refused):
        play("AAAA", ScriptedServer(refusals=[refusal(401, "bad_key")]))
    assert json.loads(capsys.readouterr().out)["error"] == "bad_key"


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        pytest.param(["41", "42", None, "*2580", "*1379"], ["42 2580"], id="one PIN, for the last badge"),
        pytest.param(["41", "2580"], ["denied"], id="the next badge is no PIN"),
        pytest.param(["41", *[None] * 41, "*2580"], ["denied"], id="a badge lapses"),
    ],
)
def test_a_pin_follows_its_badge(play, typed, lines):
    keys = iter(typed)
    assert play("." * 50, ScriptedServer(), lambda: next(keys, None)) == lines


def test_a_grant_that_is_told_again_after_another_decision_opens_once():
    server, keys, on_grant = ScriptedServer(), iter([None, "17", "*0000"]), Mock()
    server.try_pin = lambda *_: IDLE | {"show": "denied", "attempt": "2", "outcome": "denied"}
    DoorLoop(server, lambda: next(keys, None), on_grant).run(Frame(tick / 2, b"A") for tick in range(5))
    on_grant.assert_called_once()


def test_faces_need_no_reader_at_a_door_that_takes_pins(play):
    def unplugged():
        raise ReaderLost("unplugged")

    assert play("AA", ScriptedServer(), unplugged) == ["A"]

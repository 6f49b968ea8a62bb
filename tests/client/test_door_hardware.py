"""Badge readers, and the command that drives a relay."""

import json
import os
import shlex
import sys

import pytest

from kiosk import BadInput
from kiosk.door import badges
from kiosk.door.on_grant import OnGrant
from tests.support.server import eventually


@pytest.mark.parametrize(("fresh_for", "expected"), [(60, ["007", "8"]), (0, [])])
def test_badges_are_lines_and_go_stale(monkeypatch, tmp_path, fresh_for, expected):
    monkeypatch.setattr(badges, "FRESH_SECONDS", fresh_for)
    (tmp_path / "reader").write_bytes(b"007\r\n\n 8 \n")
    with (tmp_path / "reader").open("rb") as device:
        reader = badges.BadgeReader(device.fileno(), may_end=True)
        assert list(filter(None, (reader() for _ in range(6)))) == expected


def test_an_unplugged_reader_is_noticed_once_its_last_badge_is_served(monkeypatch):
    plug, port = os.openpty()
    reader = badges.BadgeReader(port)
    os.write(plug, b"007\r")
    assert eventually(reader) == "007"
    os.close(plug)
    assert [reader(), reader()] == [None, None]
    monkeypatch.setattr(badges, "LAST_VISIT_SECONDS", 0)
    with pytest.raises(badges.ReaderLost, match="unplugged"):
        eventually(reader)
    os.close(port)


def test_the_command_gets_the_person_as_text_and_no_secrets(monkeypatch, capfd):
    monkeypatch.setenv("RDLRR_KEY", "secret")
    monkeypatch.setenv("RDLRR_SOURCE", "rtsp://me:secret@127.0.0.1")
    script = "import json, os, sys; print(json.dumps([sys.argv[1], dict(os.environ)]))"
    name = "$(echo hello); 'Ada'"
    OnGrant(shlex.join([sys.executable, "-c", script]) + " $RDLRR_SUBJECT")(
        {"attempt": "1", "subject": name, "display_name": None}
    )
    output = capfd.readouterr()
    argument, environment = json.loads(output.err)
    assert (output.out, argument, environment["RDLRR_SUBJECT"]) == ("", "$RDLRR_SUBJECT", name)
    assert not {"RDLRR_KEY", "RDLRR_SOURCE"} & environment.keys()


@pytest.mark.parametrize("command", ["", "no-such-relay on", "'unclosed", os.devnull])
def test_a_command_that_cannot_run_is_refused_at_the_start(command):
    with pytest.raises(BadInput):
        OnGrant(command)

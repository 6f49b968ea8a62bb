"""Cameras, recordings, badge readers and the command that drives a relay."""

import itertools
import json
import os
import shlex
import sys
import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from kiosk import BadInput
from kiosk.door import badges, camera
from kiosk.door.frames import open_source
from kiosk.door.on_grant import OnGrant
from tests.support.stub_http import stub_http


def plain(level, shape=(48, 64)):
    return np.full((*shape, 3), level, np.uint8)


def decoded(frame):
    return cv2.imdecode(np.frombuffer(frame.image, np.uint8), cv2.IMREAD_GRAYSCALE)


def stream(exchange, levels):
    exchange.reply(200, b"", {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
    for level in levels:
        jpeg = cv2.imencode(".jpg", plain(level))[1].tobytes()
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
        exchange.wfile.write(head.encode() + jpeg + b"\r\n")
        time.sleep(0.005)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(camera, "LOST_AFTER_SECONDS", 1.0)
    monkeypatch.setattr(camera, "RECONNECT_SECONDS", 0.05)


def test_a_folder_plays_in_natural_order_without_its_litter(tmp_path):
    for name in ("f10.jpg", "f2.jpg", "._f2.jpg", "Thumbs.db", "notes.txt"):
        (tmp_path / name).write_text(name)
    assert list(open_source(str(tmp_path), 100)) == [(0, b"f2.jpg"), (0.01, b"f10.jpg")]


def test_a_video_is_thinned_and_scaled_down(tmp_path):
    path = tmp_path / "door.avi"
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, (1280, 720))
    for number in range(12):
        video.write(plain(20 * number, (720, 1280)))
    video.release()
    pictures = list(map(decoded, open_source(str(path), 10)))
    assert [picture.mean() for picture in pictures] == pytest.approx([0, 60, 120, 180], abs=4)
    assert pictures[0].shape == (540, 960)


def test_a_file_that_is_no_video_is_refused(tmp_path):
    (path := tmp_path / "door.mp4").write_text("not a video")
    with pytest.raises(BadInput, match="not a video"):
        next(open_source(str(path), 5))


@pytest.mark.usefixtures("impatient")
def test_a_slow_reader_gets_the_newest_picture():
    connections, drained = itertools.count(), threading.Event()

    def respond(exchange):
        if next(connections) == 0:
            stream(exchange, range(0, 201, 2))
        else:
            drained.set()

    with stub_http(respond) as url, closing(open_source(url, 100)) as frames:
        next(frames)
        assert drained.wait(30)
        assert all(decoded(frame).mean() > 195 for frame in itertools.takewhile(bool, frames))


@pytest.mark.usefixtures("impatient")
def test_a_lost_camera_is_reported_without_its_password_and_found_again(capfd):
    plugged_in = threading.Event()

    def respond(exchange):
        stream(exchange, [100] * 50) if plugged_in.is_set() else exchange.reply(503, b"")

    with stub_http(respond) as url, closing(open_source(url.replace("//", "//me:secret@"), 100)) as frames:
        assert next(frames) is None
        plugged_in.set()
        assert any(itertools.islice(frames, 30))
    assert "secret" not in "".join(capfd.readouterr())


def test_a_mistyped_address_is_not_repeated():
    with pytest.raises(BadInput) as caught:
        open_source("rtps://me:secret@127.0.0.1/", 5)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("fresh_for", "expected"), [(60, ["007", "8"]), (0, [])])
def test_badges_are_lines_and_go_stale(monkeypatch, tmp_path, fresh_for, expected):
    monkeypatch.setattr(badges, "FRESH_SECONDS", fresh_for)
    (tmp_path / "reader").write_bytes(b"007\r\n\n 8 \n")
    with (tmp_path / "reader").open("rb") as device:
        reader = badges.BadgeReader(device.fileno())
        assert list(filter(None, (reader() for _ in range(6)))) == expected


def test_the_command_gets_the_person_as_text_and_no_secrets(monkeypatch, capfd):
    monkeypatch.setenv("RDLRR_KEY", "secret")
    monkeypatch.setenv("RDLRR_SOURCE", "rtsp://me:secret@127.0.0.1")
    script = "import json, os, sys; print(json.dumps([sys.argv[1], dict(os.environ)]))"
    name = "$(echo hello); 'Ada'"
    OnGrant(shlex.join([sys.executable, "-c", script]) + " $RDLRR_SUBJECT")(
        {"id": "1", "subject": name, "display_name": None}
    )
    output = capfd.readouterr()
    argument, environment = json.loads(output.err)
    assert (output.out, argument, environment["RDLRR_SUBJECT"]) == ("", "$RDLRR_SUBJECT", name)
    assert not {"RDLRR_KEY", "RDLRR_SOURCE"} & environment.keys()


@pytest.mark.parametrize("command", ["", "no-such-relay on", "'unclosed", os.devnull])
def test_a_command_that_cannot_run_is_refused_at_the_start(command):
    with pytest.raises(BadInput):
        OnGrant(command)

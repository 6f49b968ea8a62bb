"""Recordings, and network cameras: MJPEG from a stub, and RTSP from MediaMTX."""

import itertools
import sys
import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from app.scratch import free_port
from kiosk import BadInput
from kiosk.door import camera
from kiosk.door.frames import Frame, open_source
from kiosk.door.stream import Stream
from tests.support.rtsp import rtsp_camera
from tests.support.stub_http import stub_http


def is_picture(frame):
    return isinstance(frame, Frame)


def fault(address, ca_file=None):
    with pytest.raises(camera.CameraFault) as caught:
        next(Stream(address, ca_file).pictures())
    assert "secret" not in str(caught.value)
    return str(caught.value)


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


@pytest.fixture(scope="module")
def rtsp(tmp_path_factory, certify):
    with rtsp_camera(tmp_path_factory.mktemp("rtsp"), certify("camera")) as rtsp:
        yield rtsp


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
        assert all(decoded(frame).mean() > 195 for frame in itertools.takewhile(is_picture, frames))


@pytest.mark.usefixtures("impatient")
def test_a_lost_camera_is_reported_without_its_password_and_found_again(capfd):
    plugged_in = threading.Event()

    def respond(exchange):
        stream(exchange, [100] * 50) if plugged_in.is_set() else exchange.reply(503, b"")

    with stub_http(respond) as url, closing(open_source(url.replace("//", "//me:secret@"), 100)) as frames:
        assert not is_picture(next(frames))
        plugged_in.set()
        assert any(map(is_picture, itertools.islice(frames, 30)))
    assert "secret" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("address", ["rtps://me:secret@127.0.0.1/", "rtsp://me:secret#1@127.0.0.1/"])
def test_a_mistyped_address_is_not_repeated(address):
    with pytest.raises(BadInput) as caught:
        open_source(address, 5)
    assert "secret" not in str(caught.value)


def test_without_the_camera_extra_the_message_names_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "kiosk.door.stream")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(BadInput, match="camera extra"):
        open_source("rtsp://127.0.0.1/", 5)


def test_an_https_camera_is_trusted_with_its_own_certificate_and_no_other(certify):
    certificate = certify("camera")
    with stub_http(lambda exchange: stream(exchange, [100] * 50), certificate.tls) as url:
        assert "certificate is not trusted: self-signed" in fault(url)
        assert "certificate is not trusted: self-signed" in fault(url, certify("camera").file)
        with closing(open_source(url, 100, certificate.file)) as frames:
            assert decoded(next(frames)).mean() == pytest.approx(100, abs=2)


def test_one_of_several_trusted_certificates_must_be_for_the_address(certify, tmp_path):
    front, back = certify("front", "127.0.0.1"), certify("back", "192.0.2.1")
    (both := tmp_path / "both.pem").write_text(back.file.read_text() + front.file.read_text())
    with stub_http(lambda exchange: stream(exchange, [100] * 50), back.tls) as url:
        assert "certificate is not trusted: IP address mismatch" in fault(url, both)
    with stub_http(lambda exchange: stream(exchange, [100] * 50), front.tls) as url:
        assert any(Stream(url, both).pictures())


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "user name or password"), (404, "at this path"), (200, "not video")]
)
def test_an_http_camera_that_gives_no_video_says_why(status, cause):
    with stub_http(lambda exchange: exchange.reply(status, b"<html>", {"Content-Length": "6"})) as url:
        assert cause in fault(url.replace("//", "//me:secret@"))


def test_each_mistake_with_an_rtsp_camera_has_its_own_message(rtsp):
    assert "user name or password" in fault(rtsp.url.replace("secret", "secrets"))
    assert "at this path" in fault(f"{rtsp.url}s")
    assert "certificate is not trusted" in fault(rtsp.tls_url)
    assert "Connection refused" in fault(f"rtsp://me:secret@127.0.0.1:{free_port()}/")


@pytest.mark.usefixtures("impatient")
def test_an_rtsps_camera_is_not_lost_while_its_keyframe_is_awaited(rtsp):
    keyframe = threading.Timer(2 * camera.LOST_AFTER_SECONDS, rtsp.send_keyframe)
    with closing(open_source(rtsp.tls_url, 100, rtsp.certificate)) as frames:
        keyframe.start()
        assert decoded(next(frames)).mean() == pytest.approx(100, abs=3)

"""An RTSP camera on loopback: MediaMTX, and a grey H.264 stream whose keyframes come when a test says."""

import json
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import av
import pytest
from av.video.frame import PictureType
from PIL import Image

from app.scratch import free_port
from tests.support.server import eventually

FPS = 20


@contextmanager
def rtsp_camera(folder, certificate):
    mediamtx = shutil.which("mediamtx") or pytest.skip("needs MediaMTX on the PATH")
    port, tls_port = free_port(), free_port()
    settings = dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspsAddress": f"127.0.0.1:{tls_port}",
        "rtspTransports": ["tcp"],
        "rtspEncryption": "optional",
        "rtspServerCert": str(certificate.file),
        "rtspServerKey": str(certificate.key),
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": "me", "pass": "secret#1", "permissions": [{"action": "read"}]},
        ],
        "paths": {"door": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    with ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen([mediamtx, "mediamtx.yml"], cwd=folder))
        stack.callback(server.terminate)
        eventually(lambda: _listens(tls_port))
        film = _Film(f"rtsp://127.0.0.1:{port}/door")
        stack.callback(film.stop)
        yield SimpleNamespace(
            url=f"rtsp://me:secret%231@127.0.0.1:{port}/door",
            tls_url=f"rtsps://me:secret%231@127.0.0.1:{tls_port}/door",
            certificate=certificate.file,
            send_keyframe=film.keyframe_due.set,
        )


class _Film(threading.Thread):
    def __init__(self, url):
        super().__init__(daemon=True)
        self.keyframe_due, self._stopping = threading.Event(), threading.Event()
        self._output = av.open(url, "w", "rtsp", container_options={"rtsp_transport": "tcp"})
        options = {"tune": "zerolatency", "x264-params": "keyint=infinite:scenecut=0"}
        self._video = self._output.add_stream("libx264", FPS, options, width=64, height=48)
        self._send()
        self.start()

    def run(self):
        with self._output:
            while not self._stopping.wait(1 / FPS):
                self._send()

    def stop(self):
        self._stopping.set()
        self.join()

    def _send(self):
        frame = av.VideoFrame.from_image(Image.new("L", (64, 48), 100))
        if self.keyframe_due.is_set():
            self.keyframe_due.clear()
            frame.pict_type = PictureType.I
        self._output.mux(self._video.encode(frame))


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

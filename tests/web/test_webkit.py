"""A tablet's whole story in Safari's engine, through the TLS proxy."""

import base64
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from app.scratch import free_port
from tests.support.proxy import tls_proxy
from tests.support.server import Api, eventually, running_server

ENTER = "\ue007"
# WebKit can't be given a film as its camera, so a canvas stands in for one.
CAMERA = """
const photo = Object.assign(new Image(), { src: arguments[0] });
MediaDevices.prototype.getUserMedia = async () => {
    if (window.isFrozen) throw new DOMException("", "NotReadableError");
    await photo.decode();
    const pen = Object.assign(document.createElement("canvas"), { width: 640, height: 424 }).getContext("2d");
    setInterval(() => window.isFrozen || pen.drawImage(photo, 0, 0, 640, 424), 100);
    return pen.canvas.captureStream(10);
};
"""


class WebKit(httpx.Client):
    """The few WebDriver commands that are needed."""

    def command(self, name, **parameters):
        response = self.post(name, json=parameters)
        assert response.is_success, response.text
        return response.json()["value"]

    def run(self, script, *arguments):
        return self.command("execute/sync", script=script, args=arguments)

    def type(self, selector, text):
        (element,) = self.command("element", using="css selector", value=selector).values()
        self.command(f"element/{element}/value", text=text)

    def says(self, text):
        eventually(lambda: text in self.run("return document.body.innerText"))


@contextmanager
def webkit(folder):
    if not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")):
        pytest.skip("needs WebKitWebDriver and xvfb-run on the PATH")
    port = free_port()
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
    with (
        subprocess.Popen(command, env=environment, start_new_session=True) as driver,
        WebKit(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as browser,
    ):

        def is_up():
            with suppress(httpx.TransportError):
                return browser.get("status")

        try:
            eventually(is_up)
            # WebKitGTK reads authorities only from the system's store, which a test must leave alone.
            session = browser.command("session", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
            browser.base_url = browser.base_url.join(f"session/{session['sessionId']}")
            yield browser
        finally:
            os.killpg(driver.pid, signal.SIGTERM)


def test_it_pairs_admits_notices_a_frozen_camera_and_starts_without_its_server(model_dir, photos, tmp_path):
    with (
        webkit(tmp_path) as tablet,
        running_server(RDLRR_INPUT="photos", RDLRR_MODEL_DIR=model_dir) as server,
        tls_proxy(server.url, tmp_path) as url,
        Api(url, server.key) as admin,
    ):
        enrolled = [photo.read_bytes() for photo in photos.ada[:3]]
        admin.enroll("ada", enrolled, wait=True, display_name="Ada Byron").raise_for_status()
        door = admin.post("/doors", json={"name": "Front", "challenge": False}).json()
        pairing = admin.post(f"/doors/{door['id']}/pairing").json()
        assert pairing["url"].startswith(f"{url}/kiosk#")

        tablet.command("url", url=f"{url}/kiosk")
        tablet.says("Pair this kiosk")
        tablet.run(CAMERA, f"data:image/jpeg;base64,{base64.b64encode(photos.ada[3].read_bytes()).decode()}")
        tablet.type("input[name=code]", pairing["code"] + ENTER)
        tablet.says("Ada Byron")

        tablet.run("window.isFrozen = true")
        tablet.says("No camera")

        eventually(lambda: tablet.run("return caches.match('kiosk').then(Boolean)"))
        server.process.terminate()
        server.process.wait()
        tablet.command("url", url=f"{url}/kiosk/?x=1")
        tablet.says("Reconnecting")

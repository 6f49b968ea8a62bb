"""Mosquitto on loopback, and a subscriber that keeps what it hears."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from app.scratch import free_port
from tests.support.server import eventually


class Mosquitto:
    def __init__(self, folder):
        path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
        self._program = shutil.which("mosquitto", path=path) or pytest.skip("needs Mosquitto")
        self._config = folder / "mosquitto.conf"
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"

    @contextmanager
    def running(self, *settings):
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1", "allow_anonymous true"]
        self._config.write_text("\n".join([*lines, *settings, ""]))
        with subprocess.Popen([self._program, "-c", self._config], stderr=subprocess.DEVNULL) as process:
            try:
                eventually(self._is_listening, 10)
                yield
            finally:
                process.terminate()

    @contextmanager
    def listening(self):
        """Yields a list of each topic and payload that arrives, beginning with the retained ones."""
        heard, subscribed = [], threading.Event()
        client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda _, __, message: heard.append((message.topic, _read(message.payload)))
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", 1)
        client.loop_start()
        try:
            assert subscribed.wait(10)
            yield heard
        finally:
            client.disconnect()
            client.loop_stop()

    def retained(self):
        """What a newcomer, such as Home Assistant after a restart, is told."""
        with self.listening() as heard:
            subprocess.run(
                ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(self.port), "-t", "end", "-n"], check=True
            )
            eventually(lambda: ("end", "") in heard)
        return {topic: payload for topic, payload in heard if payload}

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def _read(payload):
    return json.loads(payload) if payload.startswith(b"{") else payload.decode()

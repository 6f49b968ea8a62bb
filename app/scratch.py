"""A real `rdlrr serve` process with a gallery of its own, gone afterwards."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

START_SECONDS = 600
STOP_SECONDS = 30
LIVE = ("RDLRR_DATA_DIR", "RDLRR_DATABASE_URL", "RDLRR_ADMIN_KEY")


@dataclass(frozen=True)
class ScratchServer:
    url: str
    key: str
    process: subprocess.Popen[bytes]
    data_dir: Path
    log: Path


class ServerFailed(RuntimeError):
    """The server did not come up; the message ends with its last output."""


@contextmanager
def scratch_server(*arguments: str, **env: str | Path) -> Iterator[ScratchServer]:
    """Serve on a free loopback port, with extra `rdlrr serve` arguments and environment variables.

    Settings are inherited, except those that would lead to a live gallery.
    """
    with TemporaryDirectory(prefix="rdlrr-") as folder:
        environment = {
            **{name: value for name, value in os.environ.items() if name.upper() not in LIVE},
            "RDLRR_DATA_DIR": str(Path(folder, "data")),
            "RDLRR_ADMIN_KEY": secrets.token_urlsafe(32),
            **{name: str(value) for name, value in env.items()},
        }
        port, log = free_port(), Path(folder, "server.log")
        command = [sys.executable, "-P", "-m", "app.cli", "serve", "--port", str(port), *arguments]
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            key, data_dir = environment["RDLRR_ADMIN_KEY"], Path(environment["RDLRR_DATA_DIR"])
            server = ScratchServer(f"http://127.0.0.1:{port}", key, process, data_dir, log)
            _wait_until_alive(server)
            yield server
        finally:
            _stop(process)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _wait_until_alive(server: ScratchServer) -> None:
    deadline = time.monotonic() + START_SECONDS
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        while server.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get("/healthz").is_success:
                    return
            time.sleep(0.05)
    raise ServerFailed(f"The server did not start:\n{server.log.read_text(errors='replace')[-3000:]}")


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()

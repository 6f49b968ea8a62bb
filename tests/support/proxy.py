"""The deployment's own Caddyfile, on loopback."""

import os
import shutil
import ssl
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from app.scratch import free_port
from tests.support.server import eventually

CADDYFILE = Path(__file__).parents[2] / "deploy/Caddyfile"


@contextmanager
def tls_proxy(server_url, folder):
    """Yields its address, once the certificate that it hands to tablets is good for it."""
    caddy = shutil.which("caddy") or pytest.skip("needs Caddy on the PATH")
    http, https = free_port(), free_port()
    ports = f"{{\ndefault_bind 127.0.0.1\nhttp_port {http}\nhttps_port {https}\n"
    (folder / "Caddyfile").write_text(CADDYFILE.read_text().replace("{\n", ports, 1))
    settings = {"RDLRR_HOST": "127.0.0.1", "RDLRR_REPLICAS": server_url.removeprefix("http://")}
    homes = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder))
    with subprocess.Popen([caddy, "run"], cwd=folder, env=os.environ | settings | homes) as process:
        try:
            root = eventually(lambda: _text_at(f"http://127.0.0.1:{http}/root.crt"))
            url, trust = f"https://127.0.0.1:{https}", ssl.create_default_context(cadata=root)
            eventually(lambda: _text_at(f"{url}/healthz", trust))
            yield url
        finally:
            process.terminate()


def _text_at(url, trust=False):
    with suppress(httpx.HTTPError):
        return httpx.get(url, verify=trust, trust_env=False).raise_for_status().text

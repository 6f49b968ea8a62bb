"""Where the real server process connects to, as the kernel sees it: native libraries included."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import make_url

from app.store.cipher import new_key
from tests.support.server import Api, eventually, running_server
from tests.support.webhook import webhook_inbox

# A call that names a peer shows it as {sa_family=AF_INET, sin_port=htons(80), sin_addr=inet_addr("...")}.
PEER = re.compile(r"\{sa_family=(AF_\w+)([^}]*)\}")
NAME_CACHE = '"/var/run/nscd/socket"'  # the C library asks here for the user's name


@pytest.fixture
def traced(tmp_path, monkeypatch):
    """Python, from here on, notes what it and its children send where. Nothing is changed or stopped."""
    strace = shutil.which("strace") or pytest.skip("needs strace on the PATH")
    options = "-D -f --seccomp-bpf -qq -s0 -e trace=connect,sendto,sendmsg,sendmmsg -A -o"
    command = shlex.join([strace, *options.split(), str(tmp_path / "calls"), sys.executable])
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))


def peers(folder):
    found = set()
    for family, address in PEER.findall((folder / "calls").read_text()):
        if family.startswith("AF_INET"):
            found.add((re.search('"(.*?)"', address)[1], int(re.search(r"port=htons\((\d+)", address)[1])))
        elif family != "AF_NETLINK" and NAME_CACHE not in address:  # netlink is the kernel itself
            found.add(address)
    return found


def peer_of(address):
    url = make_url(address)
    return url.host, url.port


def test_the_watch_sees_a_datagram_and_a_native_connection(traced, tmp_path):
    with webhook_inbox() as one, webhook_inbox() as other:
        first, second = peer_of(one.target["url"]), peer_of(other.target["url"])
        script = f"""
import socket, psycopg
socket.socket(type=socket.SOCK_DGRAM).sendto(b"", {first})
psycopg.pq.PGconn.connect_start(b"host={second[0]} port={second[1]}").finish()
"""
        subprocess.run([sys.executable, "-c", script], check=True)
    eventually(lambda: peers(tmp_path) == {first, second}, 10)


def test_a_visit_training_and_a_backup_reach_only_what_was_configured(
    traced, kind, url, shared, model_dir, tmp_path, monkeypatch
):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)  # the server must see to that itself
    photos = [path.read_bytes() for path in sorted(Path(shared, "data/caltech/c01").iterdir())[:4]]
    env = {"RDLRR_DATABASE_URL": url, "RDLRR_ENCRYPTION_KEY": new_key()}
    with (
        webhook_inbox() as lock,
        webhook_inbox() as receiver,
        running_server(RDLRR_INPUT="photos", RDLRR_MODEL_DIR=model_dir, **env) as server,
        Api(server.url, server.key) as admin,
    ):
        admin.post("/receivers", json={"name": "Guards", "target": receiver.target}).raise_for_status()
        door = admin.post("/doors", json={"name": "Front", "challenge": False, "lock": lock.target}).json()
        key = admin.post("/keys", json={"name": "Front", "role": "kiosk", "door_id": door["id"]}).json()
        ada = admin.enroll("ada", photos[:3], wait=True).json()["subject_id"]
        with Api(server.url, key["key"]) as kiosk:
            frame = {"files": {"image": photos[3]}, "data": {"interval": 0.5}}
            eventually(lambda: kiosk.post("/doorway/frames", **frame).raise_for_status() and lock.taken)
        eventually(lambda: receiver.taken)
        backup = [sys.executable, "-m", "app.cli", "backup", tmp_path / "archive"]
        subprocess.run(backup, env=os.environ | env | {"RDLRR_BACKUP_PASSPHRASE": "x" * 20}, check=True)
        for page in ("/docs", "/console", "/metrics", f"/subjects/{ada}/export"):
            admin.get(page).raise_for_status()

    configured = [lock.target["url"], receiver.target["url"], *([url] if kind == "postgres" else [])]
    assert peers(tmp_path) == set(map(peer_of, configured))

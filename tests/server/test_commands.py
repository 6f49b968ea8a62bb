"""`rdlrr serve` and `rdlrr admin-key` as real processes."""

import json
import os
import re
import signal
import stat
import subprocess
import sys

import pytest

from app.problems import Problem
from app.settings import Settings
from tests.support.server import Api, running_server


def test_the_first_start_shows_a_key_once_and_logs_name_nobody(tmp_path, people):
    env = {"RDLRR_DATA_DIR": str(tmp_path / "data"), "RDLRR_ADMIN_KEY": ""}
    with running_server(**env) as first:
        key = re.search(rf"{first.url}/console#key=(\S+)", first.log.read_text())[1]
        with Api(first.url, key) as admin:
            enrolled = admin.enroll("Wilhelmina", people[0][:2], wait=True)
            admin.get("/subjects?q=Wilhelmina")
            admin.get("/Wilhelmina")
        first.process.terminate()
        assert first.process.wait(20) in (0, -signal.SIGTERM)
        log = first.log.read_text()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert [
        line["route"] for line in lines if line.get("request_id") == enrolled.headers["x-request-id"]
    ] == ["/enroll"]
    assert "Wilhelmina" not in log
    assert {line["level"] for line in lines} == {"info"}
    assert stat.S_IMODE(first.data_dir.stat().st_mode) == 0o700
    assert all(key.encode() not in path.read_bytes() for path in first.data_dir.iterdir())

    with running_server("--workers", "2", **env) as second:
        assert "rdlrr_" not in second.log.read_text()
        spare = subprocess.check_output(
            [sys.executable, "-m", "app.cli", "admin-key"], env=os.environ | env, text=True
        ).strip()
        for secret in (key, spare):
            with Api(second.url, secret) as admin:
                assert admin.identify(people[0][0]).json()["subject"] == "Wilhelmina"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RDLRR_LAMBDA", "nan"),
        ("RDLRR_STRANGER_RATE", "0.5"),
        ("RDLRR_TIME_ZONE", "Mars/Olympus"),
        ("RDLRR_DATABASE_URL", "mysql://user:hunter2@host/db"),
        ("RDLRR_ADMIN_KEY", "hunter2é" * 3),
        ("RDLRR_ADMIN_KEY", "hunter2".ljust(19, "x")),
    ],
)
def test_a_mistaken_setting_is_named_and_a_secret_is_not_echoed(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    with pytest.raises(Problem, match=f"^{name}: ") as raised:
        Settings.load()
    assert "hunter2" not in raised.value.detail

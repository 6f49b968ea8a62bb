"""The files in deploy/, against Prometheus's own tool and a real proxy."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.proxy import tls_proxy
from tests.support.server import Api, running_server
from tests.support.webhook import webhook_inbox

DEPLOY = Path(__file__).parents[2] / "deploy"


def promtool(*arguments, stdin=None):
    program = shutil.which("promtool") or pytest.skip("needs promtool, from Prometheus")
    result = subprocess.run([program, *arguments], input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def samples(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


@pytest.fixture(scope="module")
def server():
    with running_server() as server:
        yield server


def test_each_alert_fires_for_its_fault_alone():
    promtool("test", "rules", Path(__file__).with_name("alerts_test.yml"))
    promtool("check", "config", "--syntax-only", DEPLOY / "prometheus.yml")


def test_the_server_reports_all_that_the_alerts_use_and_each_door_by_name(server):
    name = 'The "back\\ door'
    with Api(server.url, server.key) as admin, webhook_inbox() as inbox:
        admin.post("/receivers", json={"name": "Guards", "target": inbox.target, "events": ["paused"]})
        door = admin.post("/doors", json={"name": "Front", "challenge": False}).json()["id"]
        key = admin.post("/keys", json={"name": "k", "role": "kiosk", "door_id": door}).json()["key"]
        with Api(server.url, key) as kiosk:
            kiosk.post("/heartbeat")
        admin.post(f"/doors/{door}/open")
        admin.patch(f"/doors/{door}", json={"name": name})
        text = admin.get("/metrics").text
        admin.delete(f"/doors/{door}")
        assert door not in admin.get("/metrics").text

    promtool("check", "metrics", stdin=text)
    used = set(re.findall(r"rdlrr_\w+", (DEPLOY / "alerts.yml").read_text()))
    assert used <= {sample.name for sample in samples(text)}
    of_door = {s.labels.get("type"): s.value for s in samples(text) if s.labels.get("door") == name}
    assert of_door.pop(None) >= 0  # the age of its heartbeat
    assert of_door == {"granted": 1, "online": 1, "denied": 0, "lock_failed": 0, "paused": 0, "offline": 0}


def test_the_proxy_leads_to_each_replicas_metrics_and_they_still_need_a_key(server, tmp_path, monkeypatch):
    with running_server() as other:
        for number, replica in enumerate((server, other), 1):
            monkeypatch.setenv(f"RDLRR_REPLICA_{number}", replica.url.removeprefix("http://"))
        paths = re.findall(r"/replica-\d/metrics", (DEPLOY / "prometheus.yml").read_text())
        with tls_proxy(server.url, tmp_path) as url, Api(url, server.key) as one, Api(url, other.key) as two:
            statuses = [[client.get(path).status_code for path in paths] for client in (one, two)]
    assert statuses == [[200, 401], [401, 200]]

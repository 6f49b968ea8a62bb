"""schemathesis against the server's own OpenAPI document: no request gets a 5xx."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from app.scratch import ScratchServer
from bench.endurance.people import made_up
from bench.site import Admin, Report, Site

# Fuzzed doors get locks at random addresses, which must never be called. So opening comes first, when the one
# door has no lock. Revoking comes last, as it may take the fuzzer's own key.
OPEN_PATH = "/doors/{door_id}/open"
OPENING = f"^POST {re.escape(OPEN_PATH)}$"
REVOKING = r"^DELETE /keys/"
# The server calls a receiver by itself, so the fuzzer may add none.
ADDING_A_RECEIVER = r"^POST /receivers$"
AT_A_DOOR = r"^\w+ /(attempts|doorway|heartbeat|identify|verify|me)"


def run(site: Site, examples: int, phases: str = "coverage,fuzzing,stateful") -> Report:
    options = ("--max-examples", str(examples), "--phases", phases)
    with site.serve(RDLRR_KIOSK_RATE="10000") as server, Admin(server) as admin:
        if OPEN_PATH not in admin.read("/openapi.json")["paths"]:
            raise LookupError("The route that fires a lock has moved. Change OPEN_PATH before fuzzing.")
        admin.enrol("somebody", made_up(0))
        kiosk = admin.post("/keys", json={"name": "kiosk", "role": "kiosk"}).raise_for_status().json()["key"]
        faults = [
            fault
            for key, *which in (
                (server.key, "--include-name-regex", OPENING),
                (kiosk, "--include-name-regex", AT_A_DOOR),
                (server.key, "--exclude-name-regex", f"{OPENING}|{REVOKING}|{ADDING_A_RECEIVER}"),
                (server.key, "--include-name-regex", REVOKING),
            )
            for fault in _schemathesis(server, key, *which, *options)
        ]
        lines = (json.loads(line) for line in server.log.read_text().splitlines() if line.startswith("{"))
        statuses = Counter(line["status"] for line in lines if line["event"] == "request")
    faults += [f"{times} answers of {status}" for status, times in statuses.items() if status >= 500]
    return Report({"requests": statuses.total(), "by status": dict(sorted(statuses.items()))}, faults)


def _schemathesis(server: ScratchServer, key: str, *options: str) -> Iterator[str]:
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", *options]
    command += ["--checks", "not_a_server_error,response_schema_conformance", "--seed", "1"]
    command += ["--header", f"Authorization: Bearer {key}", "--max-redirects", "0", "--no-color"]
    command += ["--suppress-health-check", "all", "--request-timeout", "60"]
    with TemporaryDirectory() as folder:
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        yield result.stdout[-6000:] + result.stderr[-2000:]

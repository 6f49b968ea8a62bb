"""The `rdlrr` command, run as a user runs it."""

import os
import subprocess
import sys

RDLRR = [sys.executable, "-m", "app.cli"]


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RDLRR_")}
    return inherited | {name: str(value) for name, value in variables.items()}


def run_rdlrr(*arguments, stdin="", **variables):
    command = [*RDLRR, *map(str, arguments)]
    env = environment(**variables)
    return subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=300)

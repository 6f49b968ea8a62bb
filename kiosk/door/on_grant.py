"""The installer's own command, run after a grant."""

import os
import shlex
import shutil
import subprocess

from kiosk.answers import Doorway
from kiosk.errors import BadInput
from kiosk.terminal import note

TIMEOUT_SECONDS = 30
SECRETS = ("RDLRR_KEY", "RDLRR_SOURCE")
STDERR = 2


class OnGrant:
    """No shell runs it, and the person is named only in its environment, so a name can't become code."""

    def __init__(self, command: str) -> None:
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise BadInput(f"--on-grant can't be split into words: {error}.") from None
        if not self._words or not shutil.which(self._words[0]):
            raise BadInput("--on-grant should begin with a program that exists and may be run.")

    def __call__(self, grant: Doorway) -> None:
        environment = {name: value for name, value in os.environ.items() if name not in SECRETS} | {
            "RDLRR_SUBJECT": grant["subject"] or "",
            "RDLRR_DISPLAY_NAME": grant["display_name"] or "",
            "RDLRR_ATTEMPT_ID": grant["attempt"] or "",
        }
        try:
            done = subprocess.run(
                self._words, env=environment, stdin=subprocess.DEVNULL, stdout=STDERR, timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            note(f"The --on-grant command was stopped after {TIMEOUT_SECONDS} seconds.")
        except (OSError, ValueError) as error:
            note(f"The --on-grant command could not be run: {error}")
        else:
            if done.returncode:
                note(f"The --on-grant command failed with exit code {done.returncode}.")

"""Where a command gets the passphrase. Never from an argument, which `ps` would show."""

import os
import sys
from pathlib import Path

import click

from kiosk.commands.common import EXISTING_FILE
from kiosk.errors import BadInput
from kiosk.files import read_at_most

VARIABLE = "RDLRR_BACKUP_PASSPHRASE"
MIN_LENGTH = 12

passphrase_option = click.option(
    "--passphrase-file", type=EXISTING_FILE, help=f"Holds the passphrase. [default: {VARIABLE}, or ask]"
)


def read_passphrase(file: Path | None, *, is_new: bool) -> str:
    if file:
        passphrase = read_at_most(file, 2**20).decode("utf-8-sig", "surrogateescape").rstrip("\r\n")
    elif os.environ.get(VARIABLE):
        passphrase = os.environ[VARIABLE]
    elif sys.stdin.isatty():
        passphrase = click.prompt("Passphrase", hide_input=True, confirmation_prompt=is_new, err=True)
    else:
        raise BadInput(f"Give the passphrase in {VARIABLE}, or with --passphrase-file.")
    if not passphrase.isprintable():
        raise BadInput("The passphrase must be one line of UTF-8 text.")
    if is_new and len(passphrase) < MIN_LENGTH:
        raise BadInput(f"The passphrase needs at least {MIN_LENGTH} characters. Five random words will do.")
    return passphrase

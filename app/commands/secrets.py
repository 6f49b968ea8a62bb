"""`rdlrr secrets`: the .env file that docker-compose.yml needs."""

import os
import re
import secrets
from contextlib import suppress
from functools import partial
from ipaddress import IPv4Address
from pathlib import Path

import click

from app.store.cipher import new_key
from kiosk.errors import BadInput
from kiosk.terminal import say

ENV_FILE = Path(".env")
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_HOST_NAME = re.compile(rf"({_LABEL}\.)*(?=[a-z]){_LABEL}")


@click.command("secrets")
@click.argument("host", default="localhost")
@click.option("--encryption-key", is_flag=True, help="Only print a new RDLRR_ENCRYPTION_KEY.")
def command(host: str, encryption_key: bool) -> None:
    """Write .env for Docker Compose, with new keys, a database password and a passphrase for backups.

    HOST is the name or IPv4 address by which tablets reach this machine; localhost by default.
    """
    if encryption_key:
        say(new_key())
        return
    host = _checked(host)
    lines = (
        "# Keep this file private. Any setting that `rdlrr settings` lists can be added to it.",
        f"RDLRR_HOST={host}",
        f"RDLRR_ADMIN_KEY=rdlrr_{secrets.token_urlsafe(32)}",
        f"RDLRR_ENCRYPTION_KEY={new_key()}",
        f"RDLRR_BACKUP_PASSPHRASE={secrets.token_hex(24)}",
        f"POSTGRES_PASSWORD={secrets.token_hex(24)}",
    )
    try:
        with open(ENV_FILE, "x", encoding="ascii", opener=partial(os.open, mode=0o600)) as file:
            file.writelines(f"{line}\n" for line in lines)
    except FileExistsError:
        raise BadInput(f"{ENV_FILE} exists, and a database may depend on its password. Edit it.") from None
    say(f"Wrote {ENV_FILE}. Run `docker compose up -d`, then sign in at https://{host}/console")
    say(f"with the RDLRR_ADMIN_KEY from {ENV_FILE}.")
    say("Keep copies of its RDLRR_ENCRYPTION_KEY and RDLRR_BACKUP_PASSPHRASE elsewhere.")
    say("Nothing opens the database without the first, or the daily backups without the second.")


def _checked(host: str) -> str:
    with suppress(ValueError):
        return str(IPv4Address(host))
    if len(host) > 253 or not _HOST_NAME.fullmatch(host.lower()):
        raise BadInput(f"{host} is not a host. Write it like doors.example.org or 192.0.2.10, with no port.")
    return host.lower()

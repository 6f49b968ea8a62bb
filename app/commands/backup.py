"""`rdlrr backup`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from app.backup import write_archive
from app.backup.encryption import MAGIC
from app.backup.passphrase import passphrase_option, read_passphrase
from app.logs import configure_logs
from app.problems import Problem
from app.settings import Settings
from app.store import audit
from app.store.audit import Actor
from app.store.setup import open_site
from kiosk.errors import BadInput
from kiosk.files import private_file
from kiosk.terminal import count, note


@click.command("backup")
@click.argument("archive", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@passphrase_option
def command(archive: Path, passphrase_file: Path | None) -> None:
    """Write the whole site to ARCHIVE, encrypted; - is standard output.

    Run it with the server's settings. The server may be running.
    """
    settings = Settings.load()
    configure_logs(settings.log_level)
    with open_site(settings.database, settings.cipher) as database:
        with _destination(archive) as file:
            saved = write_archive(database, file, read_passphrase(passphrase_file, is_new=True))
        manifest = saved.manifest
        note(f"Saved {count(manifest.subjects, 'person', 'people')} with {count(manifest.images, 'photo')}.")
        for label in saved.damaged_faces:
            note(f"A stored face of {label} is damaged. Add a new photo of them, and delete that one.")
        try:
            with database.write() as connection:
                audit.note(connection, Actor(), "backup")
        except Problem as problem:  # a site whose disk is full needs its backup most
            note(f"The archive is complete, but the audit log could not record it: {problem.detail}")


@contextmanager
def _destination(path: Path) -> Iterator[IO[bytes]]:
    if str(path) == "-":
        if sys.stdout.isatty():
            raise BadInput("An archive can't be shown on a terminal. Redirect it, or name a file.")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.is_file():
        with path.open("rb") as existing:
            if existing.read(len(MAGIC)) not in (MAGIC, b""):
                raise BadInput(f"{path} exists and is not an archive. Choose another name.")
    with private_file(path) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())  # before it takes an older archive's place

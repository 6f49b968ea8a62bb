"""`rdlrr backup`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from time import sleep
from typing import IO

import click

from app.backup import rotation, write_archive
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
from kiosk.terminal import count, headcount, note

PAUSE = timedelta(minutes=1)  # after each scheduled backup, and so before a failed one is tried again


@click.command("backup")
@click.argument("archive", type=click.Path(allow_dash=True, path_type=Path))
@passphrase_option
@click.option("--keep", type=click.IntRange(1), metavar="N", help="Delete all but the folder's N newest.")
@click.option("--every", "hours", type=click.IntRange(1, 24 * 31), metavar="HOURS", help="Stay, and repeat.")
def command(archive: Path, passphrase_file: Path | None, keep: int | None, hours: int | None) -> None:
    """Write the whole site to ARCHIVE, encrypted; - is standard output.

    Use the server's settings. The server may be running. The passphrase has 12 characters or more.

    An archive holds the people, their faces, the model, the doors and receivers with their secrets, the keys'
    hashes, the retention rules, the events and the ids of what was erased. It leaves out settings, weights,
    open attempts, the faces of denials, unsent messages and the proxy's certificates. It does not depend on
    the encryption key.

    The file can be read only by its owner, and appears whole or not at all. It replaces an older archive,
    but no other file. It can be written while the database's disk is full, if it goes to another disk.

    If ARCHIVE is a folder, it gets a numbered file, such as 000042_2030-01-31_0200.rdlrr. --keep deletes only
    files with such names, once the new one is whole. With --every, a failed backup is tried again after a
    minute, and a restart does not bring the next one forward.
    """
    settings = Settings.load()
    configure_logs(settings.log_level)
    if (keep or hours) and not archive.is_dir():
        raise BadInput(f"--keep and --every need a folder, and {archive} is none. Make it first.")
    passphrase = read_passphrase(passphrase_file, is_new=True)
    if hours:
        _repeat(settings, archive, passphrase, keep, timedelta(hours=hours))
    elif archive.is_dir():
        _add_to_folder(settings, archive, passphrase, keep)
    else:
        _save(settings, archive, passphrase)


def _repeat(settings: Settings, folder: Path, passphrase: str, keep: int | None, every: timedelta) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a stop leaves no half-written file
    while True:
        sleep(rotation.time_until_due(folder, every).total_seconds())
        try:
            _add_to_folder(settings, folder, passphrase, keep)
        except (Problem, OSError) as error:
            note(f"The backup failed, and will be tried again: {error}")
        sleep(PAUSE.total_seconds())


def _add_to_folder(settings: Settings, folder: Path, passphrase: str, keep: int | None) -> None:
    """An old archive goes only once the new one is whole."""
    path = rotation.next_path(folder, settings.time_zone)
    _save(settings, path, passphrase)
    note(f"Wrote {path}")
    for old in rotation.delete_all_but(folder, keep) if keep else ():
        note(f"Deleted {old}")


def _save(settings: Settings, archive: Path, passphrase: str) -> None:
    with open_site(settings.database, settings.cipher) as database:
        with _destination(archive) as file:
            saved = write_archive(database, file, passphrase)
        manifest = saved.manifest
        note(f"Saved {headcount(manifest.subjects)} with {count(manifest.images, 'photo')}.")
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

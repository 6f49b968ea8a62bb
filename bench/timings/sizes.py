"""A site that grows on SQLite. At each size it is timed, restored to PostgreSQL, and timed again."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory

import psutil

from bench.site import Admin, Site, scratch_site
from bench.timings import calls
from bench.timings.calls import Visitors
from bench.timings.crowd import Crowd
from kiosk import Client, Photo

Figures = dict[str, float]
UNHINDERED = {"RDLRR_COOLDOWN_SECONDS": "0", "RDLRR_KIOSK_RATE": "10000"}


def grow(sizes: Sequence[int], visitors: Visitors, postgres: str | None) -> Iterator[tuple[str, Figures]]:
    crowd, importing = Crowd(), 0.0
    with site_of(visitors) as site, served(visitors) as yardstick, TemporaryDirectory() as folder:
        for before, size in zip([0, *sizes], sizes, strict=False):
            importing += _import(site, crowd, range(before, size))
            archive, secret = Path(folder, f"{size}.rdlrr"), {"RDLRR_BACKUP_PASSPHRASE": token_urlsafe(32)}
            figures = dict(_time(site, yardstick, visitors, crowd))
            figures["Import a folder and train, s"] = importing
            figures["Backup, s"] = command("backup", archive, RDLRR_DATABASE_URL=site.url, **secret)
            figures["Backup, MB"] = archive.stat().st_size / 1e6
            with scratch_site("photos") as copy:
                figures["Restore, s"] = command(
                    "restore", "-y", archive, RDLRR_DATABASE_URL=copy.url, **secret
                )
            yield f"SQLite, {size:,}", figures
            if postgres:
                with scratch_site("photos", postgres) as copy:
                    restoring = command("restore", "-y", archive, RDLRR_DATABASE_URL=copy.url, **secret)
                    figures = dict(_time(copy, yardstick, visitors, crowd)) | {"Restore, s": restoring}
                    archive.unlink()
                    figures["Backup, s"] = command("backup", archive, RDLRR_DATABASE_URL=copy.url, **secret)
                    yield f"PostgreSQL, {size:,}", figures


def command(*arguments: str | Path, **env: str) -> float:
    """The seconds that `rdlrr` takes. Exit status 1 says only that some photo was refused."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "app.cli", *arguments], env=os.environ | env, capture_output=True, text=True
    )
    if done.returncode > (arguments[0] == "enroll"):
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start


@contextmanager
def site_of(visitors: Visitors) -> Iterator[Site]:
    with scratch_site("photos") as site:
        with site.serve() as server, Client(server.url, server.key) as admin:
            for who, photos in visitors.gallery.items():
                admin.enroll(who, [Photo("photo.jpg", photo) for photo in photos], force=True, wait=True)
        yield site


@contextmanager
def served(visitors: Visitors) -> Iterator[Client]:
    with site_of(visitors) as site, site.serve() as server, Client(server.url, server.key) as admin:
        yield admin


def _import(site: Site, crowd: Crowd, numbers: range) -> float:
    with TemporaryDirectory() as folder, site.serve() as server:
        crowd.write(numbers, Path(folder))
        return command("enroll", "--force", "--wait", folder, RDLRR_URL=server.url, RDLRR_KEY=server.key)


def _time(site: Site, yardstick: Client, visitors: Visitors, crowd: Crowd) -> Iterator[tuple[str, float]]:
    start = time.perf_counter()
    with site.serve(**UNHINDERED) as server, Client(server.url, server.key) as admin, Admin(server) as plain:
        starting = time.perf_counter() - start
        door = admin.create_door(name=f"Bench {token_urlsafe(4)}", challenge=False)
        with Client(server.url, admin.create_key("bench", "kiosk", door["id"])["key"]) as kiosk:
            yield from calls.faces(admin, kiosk, yardstick, visitors)
        yield from calls.tails(admin, visitors)
        plain.settle()
        yield from calls.changes(admin, crowd)
        plain.settle()
        yield from calls.lists(plain)
        yield "People", admin.model()["subjects"]
        yield "Memory, MB", psutil.Process(server.process.pid).memory_info().rss / 1e6
        yield "Start-up, s", starting

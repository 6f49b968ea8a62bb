"""A folder of archives. They are numbered, so that a wrong clock can't make the newest look old."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from app.store import clock
from app.store.tables import now

_NAME = re.compile(r"([0-9]{6,})_[0-9]{4}-[0-9]{2}-[0-9]{2}_[0-9]{4}\.rdlrr")


def next_path(folder: Path, zone: tzinfo) -> Path:
    number = max(_numbered(folder), default=(0, folder))[0] + 1
    return folder / f"{number:06}_{now().astimezone(zone):%Y-%m-%d_%H%M}.rdlrr"


def time_until_due(folder: Path, every: timedelta) -> timedelta:
    """Going by the newest archive, so that restarts neither skip a backup nor crowd out the older ones."""
    if not (archives := _numbered(folder)):
        return timedelta(0)
    return clock.time_left(datetime.fromtimestamp(archives[-1][1].stat().st_mtime, UTC), every)


def delete_all_but(folder: Path, newest: int) -> list[Path]:
    """A file that `next_path` did not name is left alone."""
    old = [path for _, path in _numbered(folder)[:-newest]]
    for path in old:
        path.unlink()
    return old


def _numbered(folder: Path) -> list[tuple[int, Path]]:
    return sorted((int(name[1]), path) for path in folder.iterdir() if (name := _NAME.fullmatch(path.name)))

"""Photos on disk, and output files that hold faces or names."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from kiosk.errors import BadInput
from kiosk.terminal import note

MAX_PHOTO_BYTES = 40 * 2**20
MAX_FOLDER_PHOTOS = 100_000
MAX_TABLE_BYTES = 16 * 2**20
PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
    | {".pbm", ".pgm", ".pnm", ".ppm"}
)
_SYSTEM_LITTER = frozenset({"__macosx", "@eadir", "$recycle.bin", "desktop.ini", "thumbs.db"})


def listing(folder: Path) -> list[Path]:
    """What a person sees in a folder, in their order: frame2 comes before frame10."""
    return sorted((path for path in folder.iterdir() if _is_shown(path.name)), key=_natural_order)


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES and path.is_file()


def photos_by_person(folder: Path) -> dict[str, list[Path]]:
    """The photos in each subfolder. Whatever is passed over as nobody's photo is mentioned."""
    people: dict[str, list[Path]] = {}
    passed_over: list[Path] = []
    for entry in listing(folder):
        contents = listing(entry) if entry.is_dir() else []
        if photos := [path for path in contents if is_photo(path)]:
            people[entry.name] = photos
            passed_over += [path for path in contents if not is_photo(path)]
        else:
            passed_over.append(entry)
    if not people:
        raise BadInput(f"{folder} should hold a subfolder of photos for each person, such as ada/1.jpg.")
    for path in passed_over:
        note(f"Skipping {path}: it is not a photo in a person's subfolder.")
    return people


def photos_under(folder: Path) -> dict[str, Path]:
    """Every photo at any depth, by its path in the folder. Links that lead out of it are left out."""
    root, found = folder.resolve(), {}
    for parent, subfolders, names in os.walk(root):
        subfolders[:] = filter(_is_shown, subfolders)
        for path in filter(is_photo, (Path(parent, name) for name in sorted(filter(_is_shown, names)))):
            if not path.is_symlink() or path.resolve().is_relative_to(root):
                found[as_unicode(path.relative_to(root).as_posix())] = path
        if len(found) > MAX_FOLDER_PHOTOS:
            raise BadInput(f"{folder} holds more than {MAX_FOLDER_PHOTOS:,} photos. Name a smaller folder.")
    return found


def as_unicode(name: str) -> str:
    """A file's name, without the bytes in it that are no text."""
    return name.encode(errors="replace").decode()


def read_photo(path: Path) -> bytes:
    return read_at_most(path, MAX_PHOTO_BYTES)


def read_table(path: Path) -> bytes:
    return read_at_most(path, MAX_TABLE_BYTES)


def read_at_most(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.") from error
    if len(data) > limit:
        raise BadInput(f"{path} is larger than {limit >> 20} MiB.")
    return data


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that only its owner can read. It appears whole, or not at all."""
    if not path.parent.is_dir():
        raise BadInput(f"{path} can't be written: its folder does not exist.")
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} can't be written: it is not an ordinary file.")
    with TemporaryDirectory(prefix=".rdlrr-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            yield file
        draft.replace(path)


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _SYSTEM_LITTER


def _natural_order(path: Path) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]

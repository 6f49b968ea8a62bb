"""Where frames come from."""

import time
from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kiosk.errors import BadInput
from kiosk.files import is_photo, listing, read_photo

STREAM_SCHEMES = ("rtsp://", "rtsps://", "http://", "https://")


class Frame(NamedTuple):
    at: float  # seconds, on the source's own clock
    image: bytes


class NoPicture(NamedTuple):
    """The camera gives none at present."""

    cause: str


Frames = Generator[Frame | NoPicture, None, None]


def is_live(source: str) -> bool:
    return source.isdecimal() or source.lower().startswith(("/dev/", *STREAM_SCHEMES))


def open_source(source: str, fps: float, ca_file: Path | None = None) -> Frames:
    """At most `fps` frames a second. No message repeats `source`, which may hold a camera's password."""
    if source and not source.isdecimal() and Path(source).is_dir():
        return _paced(_folder(Path(source), fps), fps)
    if not is_live(source) and not Path(source).is_file():
        raise BadInput("The source is not a camera index, an rtsp:// address, a video file or a folder.")
    try:
        return _paced(_video(source, fps, ca_file), fps)
    except ModuleNotFoundError as error:
        raise BadInput(
            f"Cameras and video files need the camera extra ({error})."
            " In a clone, run: pip install './kiosk[camera]'"
        ) from None


def _video(source: str, fps: float, ca_file: Path | None) -> Frames:
    """Imports only the library that this source needs. Each is large, and brings an FFmpeg of its own."""
    from kiosk.door.camera import live

    if source.lower().startswith(STREAM_SCHEMES):
        from kiosk.door.stream import Stream

        return live(Stream(source, ca_file).pictures)

    from kiosk.door.capture import device, recording

    if is_live(source):
        return live(partial(device, int(source) if source.isdecimal() else source))
    return recording(Path(source), fps)


def _folder(folder: Path, fps: float) -> Frames:
    paths = list(filter(is_photo, listing(folder)))
    if not paths:
        raise BadInput(f"{folder} holds no pictures.")
    for number, path in enumerate(paths):
        yield Frame(number / fps, read_photo(path))


def _paced(frames: Frames, fps: float) -> Frames:
    """Rests before it asks for a frame, so that a live one is fresh when it is handed on."""
    with closing(frames):
        for frame in frames:
            next_at = time.monotonic() + 1 / fps
            yield frame
            time.sleep(max(0, next_at - time.monotonic()))

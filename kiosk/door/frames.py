"""Where frames come from."""

import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from kiosk.errors import BadInput
from kiosk.files import is_photo, listing, read_photo

STREAM_SCHEMES = ("rtsp://", "rtsps://", "http://", "https://")


class Frame(NamedTuple):
    at: float  # seconds, on the source's own clock
    image: bytes


Frames = Generator[Frame | None, None, None]  # None: the camera gives no picture at present


def open_source(source: str, fps: float) -> Frames:
    """At most `fps` frames a second. No message repeats `source`, which may hold a camera's password."""
    path = Path(source)
    if not source.isdecimal() and source and path.is_dir():
        return _paced(_folder(path, fps), fps)

    from kiosk.door import camera  # OpenCV is slow to import

    if source.isdecimal():
        return _paced(camera.live(int(source)), fps)
    if source.lower().startswith(STREAM_SCHEMES) or source.startswith("/dev/"):
        return _paced(camera.live(source), fps)
    if path.is_file():
        return _paced(camera.recorded(path, fps), fps)
    raise BadInput("The source is not a camera index, an rtsp:// address, a video file or a folder.")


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

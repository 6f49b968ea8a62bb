"""A live camera of any kind: always its newest picture, and a new connection when it is lost."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from io import BytesIO
from queue import Empty, SimpleQueue

from PIL import Image

from kiosk.door.frames import Frame, Frames, NoPicture
from kiosk.errors import RdlrrError

LONGEST_SIDE = 960
JPEG_QUALITY = 90
LOST_AFTER_SECONDS = 5.0
RECONNECT_SECONDS = 2.0
NO_PICTURE = "The camera gives no picture."

Picture = Callable[[], Image.Image]  # converted only when it is wanted, as most are never sent
Pictures = Generator[Picture | None, None, None]  # None: the camera works, and a picture is on its way


class CameraFault(Exception):
    """Its message never holds the camera's address, which may hold a password."""

    def __init__(self, cause: str, rest_seconds: float = 0) -> None:
        super().__init__(cause)
        self.rest_seconds = rest_seconds


def live(connect: Callable[[], Pictures]) -> Frames:
    watcher = _Watcher(connect)
    watcher.start()
    try:
        while watcher.is_alive():
            try:
                at, picture = watcher.newest.get(timeout=LOST_AFTER_SECONDS)
            except Empty:
                yield NoPicture(watcher.cause)
            else:
                if picture and time.monotonic() - at < LOST_AFTER_SECONDS:
                    yield Frame(time.monotonic(), jpeg(picture()))
        raise RdlrrError("The camera can no longer be read. Start the kiosk again.")
    finally:
        watcher.stopping.set()
        watcher.join(LOST_AFTER_SECONDS)


def jpeg(image: Image.Image) -> bytes:
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.HAMMING)
    file = BytesIO()
    image.save(file, "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


class _Watcher(threading.Thread):
    """Reads as fast as the camera sends, each picture replacing the last, so there is never a backlog."""

    def __init__(self, connect: Callable[[], Pictures]) -> None:
        super().__init__(name="camera", daemon=True)
        self._connect = connect
        self.newest: SimpleQueue[tuple[float, Picture | None]] = SimpleQueue()
        self.cause = NO_PICTURE
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                self._watch()
            except CameraFault as fault:
                self.cause = str(fault)
                self.stopping.wait(fault.rest_seconds)
            self.stopping.wait(RECONNECT_SECONDS)

    def _watch(self) -> None:
        with closing(self._connect()) as pictures:
            for picture in pictures:
                self.cause = NO_PICTURE
                with suppress(Empty):
                    self.newest.get_nowait()
                self.newest.put((time.monotonic(), picture))
                if self.stopping.is_set():
                    return

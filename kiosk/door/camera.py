"""Cameras, streams and video files, through OpenCV."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import cv2
from cv2.typing import MatLike

from kiosk.door.frames import Frame, Frames
from kiosk.errors import BadInput

LONGEST_SIDE = 960
JPEG_QUALITY = 90
LOST_AFTER_SECONDS = 5.0
RECONNECT_SECONDS = 2.0

# OpenCV and FFmpeg quote a stream's address, password included, in their warnings.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"


def live(address: int | str) -> Frames:
    """The newest picture each time, never a backlog."""
    newest: SimpleQueue[MatLike] = SimpleQueue()
    stop = threading.Event()
    thread = threading.Thread(target=_drain, args=(address, newest, stop), name="camera", daemon=True)
    thread.start()
    try:
        while True:
            try:
                picture = newest.get(timeout=LOST_AFTER_SECONDS)
            except Empty:
                yield None
            else:
                yield Frame(time.monotonic(), _jpeg(picture))
    finally:
        stop.set()
        thread.join(LOST_AFTER_SECONDS)


def recorded(path: Path, fps: float) -> Frames:
    """The first picture in each 1/fps of a video."""
    last_slot = None
    for at, picture in _pictures(str(path.resolve())):
        if (slot := int(at * fps + 1e-6)) != last_slot:
            last_slot = slot
            yield Frame(at, _jpeg(picture))
    if last_slot is None:
        raise BadInput(f"{path} is not a video that can be read.")


def _drain(address: int | str, newest: SimpleQueue[MatLike], stop: threading.Event) -> None:
    """Read as fast as the camera sends, each picture replacing the last, and reconnect when it is lost."""
    while not stop.is_set():
        with suppress(cv2.error):
            for _, picture in _pictures(address):
                with suppress(Empty):
                    newest.get_nowait()
                newest.put(picture)
                if stop.is_set():
                    break
        stop.wait(RECONNECT_SECONDS)


def _pictures(address: int | str) -> Iterator[tuple[float, MatLike]]:
    if isinstance(address, str) and not address.startswith("/dev/"):
        patience = int(LOST_AFTER_SECONDS * 1000)
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, patience, cv2.CAP_PROP_READ_TIMEOUT_MSEC, patience]
        capture = cv2.VideoCapture(address, cv2.CAP_FFMPEG, timeouts)
    else:
        capture = cv2.VideoCapture(address)
    try:
        while True:
            arrived, picture = capture.read()
            if not arrived:
                return
            yield capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, picture
    finally:
        capture.release()


def _jpeg(picture: MatLike) -> bytes:
    if (scale := LONGEST_SIDE / max(picture.shape[:2])) < 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()

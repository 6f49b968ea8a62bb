"""This machine's cameras, and video files, through OpenCV."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2
from cv2.typing import MatLike
from PIL import Image

from kiosk.door.camera import CameraFault, Pictures, jpeg
from kiosk.door.frames import Frame, Frames
from kiosk.errors import BadInput

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # or it warns at every reconnection


def device(index_or_path: int | str) -> Pictures:
    for _, pixels in _read(index_or_path):
        yield partial(_image, pixels)
    raise CameraFault("The camera gives no picture. Is it plugged in and free, and may this user open it?")


def recording(path: Path, fps: float) -> Frames:
    """The first picture in each 1/fps of a video."""
    last_slot = None
    for at, pixels in _read(str(path.resolve())):
        if (slot := int(at * fps + 1e-6)) != last_slot:
            last_slot = slot
            yield Frame(at, jpeg(_image(pixels)))
    if last_slot is None:
        raise BadInput(f"{path} is not a video that can be read.")


def _read(source: int | str) -> Iterator[tuple[float, MatLike]]:
    capture = cv2.VideoCapture(source)
    try:
        with suppress(cv2.error):
            while (read := capture.read())[0]:
                yield capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, read[1]
    finally:
        capture.release()


def _image(pixels: MatLike) -> Image.Image:
    return Image.fromarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))

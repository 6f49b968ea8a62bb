"""Made-up people in any number, and camera frames. They serve for timing only."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from bench.images import jpeg
from bench.protocols import DATA

PHOTOS_EACH = 5
_SIDE = 250


class Crowd:
    """Each person is a blend of two faces of lfw/train, and each of their photos a small move of it."""

    def __init__(self) -> None:
        self._sources = sorted((DATA / "lfw" / "train").glob("*/*"))

    def photos(self, number: int) -> list[bytes]:
        rng = np.random.default_rng(number)
        first, second = (np.asarray(cv2.imread(self._sources[i])) for i in rng.choice(len(self._sources), 2))
        blend = cv2.addWeighted(first, 0.7, second, 0.3, 0)
        photos = []
        for degrees, zoom in rng.normal((0, 1.25), (3, 0.03), (PHOTOS_EACH, 2)):
            move = cv2.getRotationMatrix2D((_SIDE / 2, _SIDE / 2), degrees, zoom)
            photos.append(cv2.imencode(".jpg", cv2.warpAffine(blend, move, (_SIDE, _SIDE)))[1].tobytes())
        return photos

    def write(self, numbers: Iterable[int], folder: Path) -> Path:
        for number in numbers:
            (own := folder / f"person-{number}").mkdir(parents=True)
            for index, photo in enumerate(self.photos(number)):
                (own / f"{index}.jpg").write_bytes(photo)
        return folder


def frame(photo: Path, size: tuple[int, int] = (640, 480)) -> bytes:
    """The middle of a Caltech photo as a camera's JPEG."""
    with Image.open(photo) as image:
        return jpeg(image.crop((38, 0, 602, 423)).resize(size), quality=85)

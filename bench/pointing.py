"""Real heads, photographed at every 15° of a turn (Pointing'04), with a mask or sunglasses drawn on."""

from functools import cache
from typing import cast

import cv2
import numpy as np

from app.faces import FaceReader
from app.faces.geometry import Pixels, Points
from app.faces.photo import Photo
from bench.heads import Cover
from bench.protocols import DATA

PEOPLE = [f"p{number:02}" for number in range(1, 9)]
STEP, FURTHEST = 15, 60


def photo(person: str, sitting: int, degrees: float = 0, tilt: int = 0) -> bytes:
    """The one nearest to that turn. Positive is toward the person's own left."""
    pan = -STEP * round(min(max(degrees, -FURTHEST), FURTHEST) / STEP)
    return (DATA / "pointing" / person / f"series{sitting}_tilt{tilt:+}_pan{pan:+}.jpg").read_bytes()


@cache
def wearing(photo: bytes, cover: Cover, reader: FaceReader) -> Pixels:
    """The cover is of one flat colour, so it tells nothing of the shape beneath."""
    pixels = Photo(photo).pixels.copy()
    if cover == "bare":
        return pixels
    face = reader.nearest_face(photo)
    eyes, nose, mouth = face.landmarks[:2], face.landmarks[2], face.landmarks[3:].mean(axis=0)
    left, top, width, height = face.box
    level, size = eyes[:, 1].mean(), mouth[1] - eyes[:, 1].mean()
    if cover == "mask":
        bridge = (eyes.mean(axis=0) + nose) / 2
        cheek, jaw, chin = level + 0.45 * size, level + 1.25 * size, top + height
        right = left + width
        outline = [(left, cheek), bridge, (right, cheek), (right - 0.08 * width, jaw)]
        outline += [
            (mouth[0] + 0.2 * width, chin),
            (mouth[0] - 0.2 * width, chin),
            (left + 0.08 * width, jaw),
        ]
        return cast(Pixels, cv2.fillPoly(pixels, [_whole(np.array(outline))], (165, 200, 230), cv2.LINE_AA))
    lens = _whole(np.array([0.47 * np.linalg.norm(eyes[1] - eyes[0]), 0.27 * size])).tolist()
    for eye in _whole(eyes).tolist():
        cv2.ellipse(pixels, eye, lens, 0, 0, 360, (18, 18, 22), cv2.FILLED, cv2.LINE_AA)
    return cast(Pixels, cv2.polylines(pixels, [_whole(eyes)], False, (18, 18, 22), 3, cv2.LINE_AA))


def _whole(points: Points) -> np.ndarray:
    return points.round().astype(np.int32)

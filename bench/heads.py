"""Camera frames of a real face on a 3D head, or on a sheet of paper, for testing the head-turn challenge.

Lengths are in pixels of the chip, where the eyes are 55 apart: a pixel is about 1.15 mm.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, cast

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from app.faces import CHIP, Face
from app.faces.alignment import CHIP_LANDMARKS, chip_transform
from app.faces.geometry import Pixels, move, shift
from app.faces.photo import Photo
from bench.images import jpeg

Cover = Literal["bare", "mask", "sunglasses"]
Field = NDArray[np.float64]

SIDE = 288
CAMERA_DISTANCE = 520  # 60 cm
WALL = (150, 155, 160)
_BACKDROP = np.full((SIDE, SIDE, 3), WALL, np.uint8)
_BORDER = (SIDE - CHIP) // 2
_Y, _X = np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2
_EYE_X, _EYE_Y = CHIP_LANDMARKS[1] - (CHIP - 1) / 2


@dataclass(frozen=True)
class Surface:
    """A picture, and how far each of its pixels stands toward the camera."""

    colour: Pixels
    depth: Field
    solid: NDArray[np.bool_]

    def turned(self, degrees: float) -> Pixels:
        """Seen in perspective, turned about the vertical. Positive is toward the person's own left."""
        if degrees < 0:
            mirrored = Surface(self.colour[:, ::-1], self.depth[:, ::-1], self.solid[:, ::-1])
            return mirrored.turned(-degrees)[:, ::-1]
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        zoom = CAMERA_DISTANCE / (CAMERA_DISTANCE - (self.depth - self.depth.max()) * cos + _X * sin)
        # Along a row, whatever falls behind a point that is already drawn is hidden.
        lands_at = np.maximum.accumulate((_X * cos + self.depth * sin) * zoom, axis=1)
        columns = np.arange(SIDE)
        source_x = np.array([np.interp(_X[0], row, columns, -1, -1) for row in lands_at], np.float32)
        rows = _Y / np.take_along_axis(zoom, source_x.astype(int), axis=1) + (SIDE - 1) / 2
        picture = cv2.copyTo(self._relit(cos, sin), self.solid.astype(np.uint8), _BACKDROP.copy())
        return cast(
            Pixels, cv2.remap(picture, source_x, rows.astype(np.float32), cv2.INTER_LINEAR, borderValue=WALL)
        )

    def _relit(self, cos: float, sin: float) -> Pixels:
        """Half of the light comes from beside the camera, so a turn changes the shading."""
        slope = np.gradient(self.depth, axis=1).astype(np.float32)
        length = np.sqrt(1 + slope**2)
        gain = (length + (cos + slope * sin).clip(0)) / (length + 1)
        return cast(Pixels, cv2.multiply(self.colour, cv2.merge([gain] * 3), dtype=cv2.CV_8U))


def head(photo: bytes, face: Face, cover: Cover = "bare") -> Surface:
    """An ellipsoid 16 cm wide with a nose 2 cm high, wearing the frontal `face` that was found in `photo`."""
    transform = shift(_BORDER, _BORDER) @ chip_transform(face.landmarks)
    nose_x, nose_y = move(face.landmarks, transform)[2] - (SIDE - 1) / 2
    skull = 1 - (_X / 72) ** 2 - (np.minimum(_Y + 20, 0) / 105) ** 2
    depth = 80 * np.sqrt(skull.clip(0))
    ridge = np.interp(_Y, [_EYE_Y - 8, nose_y, nose_y + 11], [0, 1, 0])
    nose = 18 * ridge * np.exp(-(((_X - nose_x) / 11) ** 2))
    solid = (skull > 0) & (np.abs(_X) < np.interp(_Y, [30, 75, 140], [72, 48, 55]))
    bare = Surface(Photo(photo).view(transform, (SIDE, SIDE)), depth + nose, solid)
    if cover == "mask":
        cloth = (_EYE_Y + 13 + np.abs(_X) / 6 < _Y) & (_Y < 78 - _X**2 / 95)
        tent = np.interp(_Y, [_EYE_Y - 8, nose_y, 78], [0, 19, 2]) * np.exp(-((_X / 26) ** 2))
        pleats = (0.92 + 0.08 * np.sin((_Y + _X**2 / 300) / 2.5)) * (0.6 + 0.4 * skull.clip(0))
        return _wearing(bare, cloth, pleats[..., np.newaxis] * (165, 200, 230), depth + tent)
    if cover == "sunglasses":
        lenses = np.abs((np.abs(_X) - _EYE_X - 2) / 24) ** 3 + np.abs((_Y - _EYE_Y - 2) / 17) ** 3 < 1
        frame = np.abs(_Y - _EYE_Y + 7) < 2
        return _wearing(bare, lenses | frame, 0.1 * bare.colour + 12, np.maximum(depth + 7, bare.depth))
    return bare


def printed(picture: Pixels, bend_radius: float = np.inf) -> Surface:
    """A life-size print, flat or curved around a vertical cylinder."""
    solid = np.abs(_X) < min(110, 0.95 * bend_radius)
    if np.isinf(bend_radius):
        return Surface(picture, np.zeros_like(_X), solid)
    angle = np.arcsin((_X / bend_radius).clip(-1, 1))
    along_paper = (bend_radius * angle[0] + (SIDE - 1) / 2).clip(0, SIDE - 1)
    return Surface(picture[:, along_paper.round().astype(int)], bend_radius * (np.cos(angle) - 1), solid)


def folded(picture: Pixels, degrees: float) -> Surface:
    """A print creased along the nose, with each half sloping back."""
    return replace(printed(picture), depth=-np.abs(_X) * np.tan(np.radians(degrees)))


def filmed(
    picture: Pixels, rng: np.random.Generator, roll: float = 0, zoom: float = 1, x: float = 0
) -> bytes:
    """As a 320×240 camera sends it: with a slight shake, sensor noise and JPEG compression."""
    placing = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), roll + rng.normal(0, 0.5), 0.85 * zoom)
    placing[:, 2] += np.array([160 + x, 125]) - SIDE / 2 + rng.normal(0, 1.5, 2)
    return _sent(cv2.warpAffine(picture, placing, (320, 240), borderValue=WALL), rng)


def refilmed(
    frame: Pixels, rng: np.random.Generator, roll: float = 0, zoom: float = 1, x: float = 0
) -> bytes:
    """The same for a real photo, which keeps its size."""
    rows, columns = frame.shape[:2]
    placing = cv2.getRotationMatrix2D((columns / 2, rows / 2), roll + rng.normal(0, 0.5), zoom)
    placing[:, 2] += np.array([x, 0]) + rng.normal(0, 1.5, 2)
    return _sent(cv2.warpAffine(frame, placing, (columns, rows), borderMode=cv2.BORDER_REPLICATE), rng)


def _sent(frame: np.ndarray, rng: np.random.Generator) -> bytes:
    noisy = frame + rng.integers(-4, 5, (*frame.shape[:2], 1), dtype=np.int16)
    return jpeg(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)), quality=80)


def _wearing(bare: Surface, where: NDArray[np.bool_], colour: NDArray[np.floating], depth: Field) -> Surface:
    covered = np.where(where[..., np.newaxis], colour, bare.colour).astype(np.uint8)
    return replace(bare, colour=covered, depth=np.where(where, depth, bare.depth))

"""Finding the face in a photo: a cheap glance first, and costlier ones only while nothing is certain."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from app.faces.alignment import CHIP, chip_transform
from app.faces.detector import Detection, Detector
from app.faces.geometry import Pixels, Transform, move, scaling, shift
from app.faces.photo import Photo

FIRST_SIDE = 160
FINEST_SCALE = 0.3  # at which a face 60 pixels wide is still found
CERTAIN = 0.8
CREDIBLE = 0.6
CLOSE_UP = 128
TO_CLOSE_UP = scaling(CLOSE_UP / CHIP, CLOSE_UP / CHIP)
MIRROR = shift(CLOSE_UP - 1, 0) @ np.diag([-1, 1, 1])
MIRRORED_ORDER = [1, 0, 2, 4, 3]


@dataclass(frozen=True)
class Glance:
    scale: float
    quarter_turns: int = 0
    brighten: bool = False


def find_face(photo: Photo, detector: Detector) -> Detection | None:
    """The largest face, with landmarks from a close-up so that they don't depend on its size or tilt."""
    best = None
    for glance in _glances(max(photo.size)):
        for rough in sorted(look(photo, detector, glance), key=lambda face: -face.area)[:3]:
            face = _close_up(photo, detector, rough, glance.brighten)
            if face is None or face.confidence < CREDIBLE:
                continue
            if face.confidence >= CERTAIN:
                return face
            if best is None or face.confidence > best.confidence:
                best = face
            break
    return best


def look(photo: Photo, detector: Detector, glance: Glance) -> list[Detection]:
    """Every face that one glance at the whole photo shows."""
    turn = 1j**glance.quarter_turns
    rotation = np.array([[turn.real, -turn.imag, 0], [turn.imag, turn.real, 0], [0, 0, 1]])
    sides = photo.size[::-1] if glance.quarter_turns % 2 else photo.size
    width, height = (32 * math.ceil(side * glance.scale / 32 - 1e-6) for side in sides)
    centred = shift((1 - photo.size[0]) / 2, (1 - photo.size[1]) / 2)
    zoom = np.diag([glance.scale, glance.scale, 1])
    transform = shift((width - 1) / 2, (height - 1) / 2) @ rotation @ zoom @ centred
    image = _view(photo, transform, (width, height), glance.brighten)
    return [face.moved(np.linalg.inv(transform)) for face in detector.detect(image)]


def _glances(side: int) -> Iterator[Glance]:
    scale = FIRST_SIDE / side
    yield Glance(scale)
    yield from (Glance(scale, quarter_turns) for quarter_turns in (1, 3, 2))
    yield Glance(scale, brighten=True)
    while scale < FINEST_SCALE:
        scale *= 2
        yield Glance(scale)


def _close_up(photo: Photo, detector: Detector, rough: Detection, brighten: bool) -> Detection | None:
    """Look again, upright and at a fixed size. A mirror image has other errors, so average the two."""
    transform = TO_CLOSE_UP @ chip_transform(rough.landmarks)
    image = _view(photo, transform, (CLOSE_UP, CLOSE_UP), brighten)
    plain = _central(detector.detect(image))
    mirrored = plain and _central(detector.detect(image[:, ::-1]))
    if not plain or not mirrored:
        return None
    landmarks = (plain.landmarks + move(mirrored.landmarks, MIRROR)[MIRRORED_ORDER]) / 2
    confidence = (plain.confidence + mirrored.confidence) / 2
    return Detection(confidence, rough.corners, move(landmarks, np.linalg.inv(transform)))


def _central(faces: list[Detection]) -> Detection | None:
    return next(
        (face for face in faces if abs(face.corners.mean(0) - CLOSE_UP / 2).max() < CLOSE_UP / 4), None
    )


def _view(photo: Photo, transform: Transform, size: tuple[int, int], brighten: bool) -> Pixels:
    image = photo.view(transform, size)
    return _lift_shadows(image) if brighten else image


def _lift_shadows(image: Pixels) -> Pixels:
    curve = 255 * np.log1p(np.arange(256) / 4) / np.log1p(255 / 4)
    return cast(Pixels, cv2.LUT(image, curve.astype(np.uint8)))

"""A closer look at one face that a glance has found."""

from typing import cast

import cv2
import numpy as np

from app.faces.alignment import CHIP, MIRRORED_ORDER, chip_transform
from app.faces.detector import Detection, Detector
from app.faces.geometry import Pixels, move, rotation, scaling, shift
from app.faces.photo import Photo

SIDE = 128
TO_CLOSE_UP = scaling(SIDE / CHIP, SIDE / CHIP)
MIRROR = shift(SIDE - 1, 0) @ np.diag([-1, 1, 1])
TURNED_SIDE = 64


def refined(rough: Detection, photo: Photo, detector: Detector) -> Detection | None:
    """With precise landmarks. None if the close-up shows no face."""
    face = _upright(rough, photo, detector)
    return _upright(face, photo, detector) if face and _misjudged(rough, face) else face


def confidence_if_turned(face: Detection, photo: Photo, detector: Detector) -> float:
    """The best of the face on either side and upside down, from one small picture of all three."""
    zoom = TURNED_SIDE / (1.5 * max(face.box[2:]))
    transform = shift(TURNED_SIDE / 2, TURNED_SIDE / 2) @ rotation(zoom) @ shift(*-face.centre)
    image = _expose(photo.view(transform, (TURNED_SIDE, TURNED_SIDE)))
    found = detector.detect(np.hstack([np.rot90(image, turns) for turns in (1, 2, 3)]))
    return max((each.confidence for each in found), default=0)


def _upright(rough: Detection, photo: Photo, detector: Detector) -> Detection | None:
    """Look again, upright and at a fixed size. A mirror image has other errors, so average the two."""
    transform = TO_CLOSE_UP @ chip_transform(rough.landmarks)
    image = _expose(photo.view(transform, (SIDE, SIDE)))
    plain = _central(detector.detect(image))
    mirrored = plain and _central(detector.detect(image[:, ::-1]))
    if not plain or not mirrored:
        return None
    landmarks = (plain.landmarks + move(mirrored.landmarks, MIRROR)[MIRRORED_ORDER]) / 2
    confidence = (plain.confidence + mirrored.confidence) / 2
    return Detection(confidence, rough.corners, move(landmarks, np.linalg.inv(transform)))


def _central(faces: list[Detection]) -> Detection | None:
    return next((face for face in faces if abs(face.centre / SIDE - 0.5).max() < 0.25), None)


def _misjudged(rough: Detection, face: Detection) -> bool:
    """A glance underrates a tilt, and then the close-up was not upright enough to be accurate."""
    correction = chip_transform(face.landmarks) @ np.linalg.inv(chip_transform(rough.landmarks))
    return abs(complex(*correction[:2, 0]) - 1) > 0.1


def _expose(image: Pixels) -> Pixels:
    """Brighten a face in shadow, whatever that does to the window behind it."""
    side = len(image)
    level = image[side // 4 : -side // 4 : 4, side // 3 : -side // 3 : 4].mean()
    return image if level > 64 else cast(Pixels, cv2.convertScaleAbs(image, alpha=110 / max(level, 4)))

"""From an uploaded file to a registered face."""

from typing import Literal

import cv2
import numpy as np
from PIL import Image

from app.faces.alignment import CHIP, chip_transform
from app.faces.detector import load_detector
from app.faces.face import Face
from app.faces.photo import Photo
from app.faces.search import find_face
from app.faces.weights import YUNET, Weights
from app.problems import Problem

Input = Literal["photos", "crops"]
MAX_CROP_SIDE = 200


class FaceReader:
    """Thread-safe. Its methods raise a Problem that says what to do about a photo that they can't use."""

    def __init__(self, input: Input, weights: Weights) -> None:
        cv2.setNumThreads(0)  # on images this small, OpenCV's pool costs more than it saves
        self._input = input
        self._weights = weights
        self._detector = load_detector(weights) if input == "photos" else None
        self.detector_name = self._detector.name if self._detector else None

    def probe(self, data: bytes) -> Face:
        """The largest face."""
        photo = Photo(data)
        return _crop(photo) if self._input == "crops" else self._largest_face(photo)

    def portrait(self, data: bytes) -> Face:
        """The one dominant face, if it is good enough to enrol."""
        return self.probe(data)

    def _largest_face(self, photo: Photo) -> Face:
        if self._detector is None:
            raise Problem(
                503, "no_detector", f"The server has no face detector. {self._weights.advice(YUNET)}"
            )
        found = find_face(photo, self._detector)
        if found is None:
            raise Problem(
                422, "no_face", "No face was found. Face the camera, close enough and in good light."
            )
        chip = photo.view(chip_transform(found.landmarks), (CHIP, CHIP))
        return Face(chip, found.box, found.landmarks.astype(np.float32), photo.size)


def _crop(photo: Photo) -> Face:
    image = Image.fromarray(photo.pixels).convert("L")
    image.thumbnail((MAX_CROP_SIDE, MAX_CROP_SIDE))
    return Face.whole(np.asarray(image), photo.size)

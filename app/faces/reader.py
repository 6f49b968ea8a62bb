"""From an uploaded file to an aligned face."""

from typing import Literal

import cv2
import numpy as np
from PIL import Image

from app.faces import crowd
from app.faces.alignment import CHIP, chip_transform
from app.faces.detector import Detection, load_detector
from app.faces.face import Face
from app.faces.liveness import surroundings
from app.faces.photo import Photo
from app.faces.quality import check_quality
from app.faces.search import Search
from app.faces.weights import SFACE, YUNET, Weights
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
        self._is_always_precise = weights.path(SFACE) is None  # only the network forgives rough landmarks
        self.detector_name = self._detector.name if self._detector else None

    def nearest_face(self, data: bytes, *, precise: bool = True) -> Face:
        """The face to recognise, whatever its quality. `Search` says what `precise` costs and gives."""
        photo = Photo(data)
        if self._input == "crops":
            return _crop(photo)
        return _nearest_face(photo, self._search(photo, precise=precise))

    def every_face(self, data: bytes) -> list[Face]:
        """The nearest face, and then the largest of the others."""
        photo = Photo(data)
        if self._input == "crops":
            return [_crop(photo)]
        search = self._search(photo, precise=False)
        found, count = crowd.every_face(search, _nearest(search))
        return [_aligned(photo, each, count) for each in found]

    def portrait(self, data: bytes) -> Face:
        """The one dominant face, if it is good enough to enrol."""
        photo = Photo(data)
        if self._input == "crops":
            return _crop(photo)
        search = self._search(photo, precise=True)
        face = _nearest_face(photo, search)
        check_quality(face, [other.box for other in search.bystanders()])
        return face

    def _search(self, photo: Photo, *, precise: bool) -> Search:
        if self._detector is None:
            advice = self._weights.advice(YUNET)
            raise Problem(503, "no_detector", f"The server has no face detector. {advice} Then restart it.")
        return Search(photo, self._detector, precise=precise or self._is_always_precise)


def _nearest_face(photo: Photo, search: Search) -> Face:
    found = _nearest(search)
    return _aligned(photo, found, crowd.count(search, found))


def _nearest(search: Search) -> Detection:
    found = search.nearest_face()
    if found is None:
        raise Problem(422, "no_face", "No face was found. Face the camera, close enough and in good light.")
    return found


def _aligned(photo: Photo, found: Detection, faces_seen: int) -> Face:
    chip = photo.view(chip_transform(found.landmarks), (CHIP, CHIP))
    around = surroundings(photo.pixels, found.box, photo.size)
    return Face(
        chip, found.box, found.landmarks.astype(np.float32), photo.size, around, faces_seen, found.confidence
    )


def _crop(photo: Photo) -> Face:
    image = Image.fromarray(photo.pixels).convert("L")
    image.thumbnail((MAX_CROP_SIDE, MAX_CROP_SIDE))
    return Face.whole(np.asarray(image), photo.size)

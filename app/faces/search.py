"""Finding the nearest face in a photo: a cheap glance first, and costlier ones only while in doubt."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np

from app.faces import close_up
from app.faces.detector import Detection, Detector
from app.faces.geometry import Pixels, Transform, rotation, shift
from app.faces.photo import Photo

FIRST_SIDE = 160
FINEST_SCALE = 0.3  # a face 60 pixels wide is still found at this scale
LAST_SIDE = 8 * FIRST_SIDE  # a glance takes time and memory in step with its pixels
MIN_FACE_WIDTH = 20

# Confidences. YuNet also sees upside-down faces, at up to 0.9 and with the wrong landmarks.
CERTAIN = 0.91
LIKELY = 0.8
CREDIBLE = 0.6
SUSPECTED = 0.5
TURNED_DOUBT = 1.35  # most photos are upright, so a face in a turned glance is doubted this much more
TURNED_NEAR = 0.05  # a face that is within this of its confidence when turned may be the wrong way up
CLOSE_UP_GAIN = 0.1  # a close-up seldom changes a confidence by more than this

IN_FRONT = 1.5  # a face with this many times another's area is clearly the nearer
FAR = 0.3  # a face lower than this share of the photo leaves room for another in front of it
SHADOW = 30  # the grey level below which a face may be missed until the photo is brightened

# A glance shows a face plainly if it is this sure, with the eyes this many pixels apart and this near level.
PLAIN, PLAIN_EYES, PLAIN_TILT = 0.92, 16, math.radians(9)
# Its landmarks then lie this far right of and below a close-up's, in eye distances. Measured on lfw/train.
GLANCE_BIAS = np.array([0.027, 0.012])

_LIFT_SHADOWS = (255 * np.log1p(np.arange(256) / 4) / np.log1p(255 / 4)).astype(np.uint8)


@dataclass(frozen=True)
class Glance:
    """One way of showing the photo to the detector."""

    scale: float
    quarter_turns: int = 0
    brighten: bool = False


@dataclass(frozen=True)
class _Best:
    face: Detection
    glance: Glance
    merit: float


class Search:
    """The search of one photo. The largest face counts, since a cover makes a face less convincing.

    Unless it must be `precise`, a face that a glance shows plainly gets no close-up. Its landmarks then serve
    to recognise it, but not to measure a turn of the head.
    """

    def __init__(self, photo: Photo, detector: Detector, *, precise: bool) -> None:
        self._photo = photo
        self._detector = detector
        self._precise = precise
        self._best: _Best | None = None
        self._unread: list[Detection] = []
        self._seen: dict[Glance, list[Detection]] = {}
        self._views: dict[Glance, tuple[Pixels, Transform]] = {}
        self._max_scale = LAST_SIDE / max(photo.size)

    def nearest_face(self) -> Detection | None:
        """None also when something like a face, which can't be read, is in front of the one that can."""
        for glance in self._glances():
            self._consider(glance)
        if self._best is None:
            return None
        face = self._best.face
        blocked = any(other.area > IN_FRONT * face.area and not other.holds(face) for other in self._unread)
        return None if blocked else face

    @property
    def _merit(self) -> float:
        return self._best.merit if self._best else 0

    def bystanders(self) -> list[Detection]:
        """The other faces, down to about a third of the width of the one that was found."""
        if self._best is None:
            return []
        face, glance = self._best.face, self._best.glance
        others = self._look(replace(glance, scale=min(48 / max(face.box[2], 60), self._max_scale)))
        return [other for other in others if other.confidence >= LIKELY and not face.holds(other)]

    def seen(self) -> list[tuple[Detection, Glance]]:
        """What the glances so far have shown, the same way up as the face that was found. Faces repeat."""
        upright = self._best.glance.quarter_turns if self._best else 0
        glances = [glance for glance in self._seen if glance.quarter_turns == upright]
        return [(face, glance) for glance in glances for face in self._seen[glance]]

    def look_finely(self) -> None:
        """Go on to the glances that show small faces, which the nearest one did not need."""
        if self._best is None:
            return
        glance, finest = self._best.glance, min(1, self._max_scale)
        while glance.scale < finest:
            glance = Glance(min(2 * glance.scale, finest), glance.quarter_turns)
            self._look(glance)

    def _glances(self) -> Iterator[Glance]:
        first = scale = FIRST_SIDE / max(self._photo.size)
        finest = min(FINEST_SCALE, self._max_scale)
        while True:
            yield Glance(scale)
            if (scale == first or scale < finest or self._best) and self._may_be_turned():
                yield from (Glance(scale, turns) for turns in (1, 3, 2) if self._merit < CERTAIN)
            if self._merit < LIKELY:
                yield Glance(scale, brighten=True)
            elif scale == first:
                yield from self._second_looks(scale)
            if self._merit < LIKELY and scale == first:
                yield Glance(scale / 2)  # a face that overflows the frame
            if self._merit >= LIKELY or scale >= finest:
                return
            scale *= 2

    def _may_be_turned(self) -> bool:
        """A cover leaves a face uncertain too. Turning that face alone tells which it is."""
        if self._best is None or self._merit < LIKELY:
            return True
        if self._merit >= CERTAIN:
            return False
        turned = close_up.confidence_if_turned(self._best.face, self._photo, self._detector)
        return turned > self._merit - TURNED_NEAR

    def _second_looks(self, scale: float) -> Iterator[Glance]:
        """A covered face at the door may have been missed, above all as a dark shape against the daylight."""
        if self._best is None:
            return
        face, pixels = self._best.face, self._photo.pixels
        step = max(max(pixels.shape) // 40, 1)
        shadows = np.mean(pixels[::step, ::step, 1] < SHADOW) * math.prod(self._photo.size)
        if is_dark := shadows > face.area:
            yield Glance(scale, brighten=True)
        if face.box[3] < FAR * min(self._photo.size):
            yield Glance(2 * scale)
            if is_dark:
                yield Glance(2 * scale, brighten=True)

    def _consider(self, glance: Glance) -> None:
        promising = [face for face in self._look(glance) if self._outranks(face, glance, CLOSE_UP_GAIN)]
        for rough in sorted(promising, key=lambda face: -face.area)[:3]:
            face = self.read(rough, glance)
            if _merit(face, glance) < CREDIBLE:
                if rough.confidence >= SUSPECTED and not glance.quarter_turns:
                    self._unread.append(rough)
            elif self._outranks(face, glance):
                self._best = _Best(face, glance, _merit(face, glance))
                return

    def _outranks(self, face: Detection, glance: Glance, allowance: float = 0) -> bool:
        """Is it a better view of the face so far, or another face that is nearer?"""
        if self._best is None:
            return True
        best = self._best.face
        is_better = _merit(face, glance) + allowance > self._merit
        if face.is_same_face(best):
            return is_better and self._merit < CERTAIN
        return face.area > best.area and (is_better or not glance.quarter_turns)

    def read(self, rough: Detection, glance: Glance) -> Detection:
        """From a close-up. But that can lose a face behind sunglasses which the glance saw well."""
        if not self._precise and _is_plain(rough, glance):
            return replace(rough, landmarks=rough.landmarks - abs(rough.eyes) * GLANCE_BIAS)
        face = close_up.refined(rough, self._photo, self._detector)
        doubted = replace(rough, confidence=0 if glance.quarter_turns else rough.confidence - CLOSE_UP_GAIN)
        return face if face and face.confidence >= doubted.confidence else doubted

    def _look(self, glance: Glance) -> list[Detection]:
        image, to_photo = self._view(replace(glance, brighten=False))
        found = self._detector.detect(
            cast(Pixels, cv2.LUT(image, _LIFT_SHADOWS)) if glance.brighten else image
        )
        faces = [face.moved(to_photo).within(self._photo.size) for face in found]
        self._seen[glance] = [face for face in faces if min(face.box[2:]) >= MIN_FACE_WIDTH]
        return self._seen[glance]

    def _view(self, glance: Glance) -> tuple[Pixels, Transform]:
        """What the detector is shown, and the way back from there to the photo."""
        if glance not in self._views:
            size = np.array(self._photo.size)
            sides = size[::-1] if glance.quarter_turns % 2 else size
            width, height = (32 * math.ceil(max(side * glance.scale - 1, 1) / 32) for side in sides)
            turn = rotation(glance.scale * 1j**glance.quarter_turns)
            transform = shift((width - 1) / 2, (height - 1) / 2) @ turn @ shift(*(1 - size) / 2)
            self._views[glance] = self._photo.view(transform, (width, height)), np.linalg.inv(transform)
        return self._views[glance]


def _merit(face: Detection, glance: Glance) -> float:
    return 1 - (TURNED_DOUBT if glance.quarter_turns else 1) * (1 - face.confidence)


def _is_plain(face: Detection, glance: Glance) -> bool:
    eyes, tilt = cmath.polar(face.eyes * glance.scale)
    return face.confidence >= PLAIN and eyes >= PLAIN_EYES and abs(tilt) < PLAIN_TILT and not glance.brighten

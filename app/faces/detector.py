"""YuNet, which finds faces and five landmarks in an image as it is given."""

import importlib.util
import warnings
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
from scipy.special import expit

from app.faces.geometry import Box, Pixels, Points, Transform, move
from app.faces.runtime import bgr_planes, open_session
from app.faces.weights import YUNET, Weights
from app.faces.yunet import STRIDES, join_heads
from app.lazy import cached_property

MIN_CONFIDENCE = 0.4
SAME_FACE_OVERLAP = 0.3

warnings.filterwarnings("ignore", "Image size .* is too large", module="yuface")  # it is only slower


@dataclass(frozen=True)
class Detection:
    confidence: float
    corners: Points  # two opposite corners of the box
    landmarks: Points  # eyes, nose tip, mouth corners; in each pair, first the one on the viewer's left

    @cached_property
    def box(self) -> Box:
        (left, top), (right, bottom) = np.sort(self.corners, axis=0).tolist()
        return left, top, right - left, bottom - top

    @property
    def area(self) -> float:
        return self.box[2] * self.box[3]

    @cached_property
    def centre(self) -> Points:
        return np.asarray(self.corners.mean(axis=0))

    @property
    def eyes(self) -> complex:
        """From one to the other, as x + iy."""
        return complex(*(self.landmarks[1] - self.landmarks[0]))

    def holds(self, other: "Detection") -> bool:
        return bool((abs(other.centre - self.centre) < abs(self.corners[0] - self.centre)).all())

    def is_same_face(self, other: "Detection") -> bool:
        return self.holds(other) or other.holds(self)

    def within(self, size: tuple[int, int]) -> "Detection":
        return Detection(self.confidence, self.corners.clip(0, size), self.landmarks)

    def moved(self, transform: Transform) -> "Detection":
        return Detection(self.confidence, move(self.corners, transform), move(self.landmarks, transform))


class Detector(Protocol):
    name: str

    def detect(self, image: Pixels) -> list[Detection]:
        """The faces in an RGB image whose sides are multiples of 32."""


class OnnxYuNet:
    name = "YuNet (onnxruntime)"

    def __init__(self, path: Path) -> None:
        self._session = open_session(join_heads(path.read_bytes()))

    def detect(self, image: Pixels) -> list[Detection]:
        (rows,) = self._session.run(None, {"input": bgr_planes(image)})
        confidence = np.sqrt(expit(rows[:, 0]) * expit(rows[:, 1]))
        (kept,) = (confidence > MIN_CONFIDENCE).nonzero()
        if not kept.size:
            return []
        points, anchors = rows[kept, 2:].reshape(-1, 7, 2), _anchors(*image.shape[:2])[kept, np.newaxis]
        centre, half = points[:, 0], np.exp(points[:, 1]) / 2
        points[:, 0], points[:, 1] = centre - half, centre + half
        return _merge(confidence[kept], (anchors[..., :2] + points) * anchors[..., 2:])


class BuiltInYuNet:
    """The makers' `yuface` package: slower, but it needs no weights file."""

    name = "YuNet (yuface)"

    def detect(self, image: Pixels) -> list[Detection]:
        import yuface

        found = yuface.detect(image[..., ::-1].copy(), conf=MIN_CONFIDENCE)
        return [
            Detection(percent / 100, box.reshape(2, 2).cumsum(axis=0), landmarks.reshape(5, 2))
            for percent, box, landmarks in zip(*(np.array(part, float) for part in found), strict=True)
        ]


def load_detector(weights: Weights) -> Detector | None:
    if detector := weights.load(YUNET, OnnxYuNet):
        return detector
    return BuiltInYuNet() if importlib.util.find_spec("yuface") else None


@lru_cache(maxsize=16)
def _anchors(rows: int, columns: int) -> Points:
    """The column, row and stride of each of the network's outputs."""
    grids = [(np.mgrid[: rows // stride, : columns // stride].reshape(2, -1), stride) for stride in STRIDES]
    return np.vstack([np.column_stack([x, y, np.full_like(x, s)]) for (y, x), s in grids]).astype(np.float32)


def _merge(confidence: Points, points: Points) -> list[Detection]:
    """Average the anchors that see one face: their mean is steadier than the best of them."""
    found = []
    while confidence.size:
        best = confidence.argmax()
        low, high = points[:, 0], points[:, 1]
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(axis=1)
        areas = (high - low).prod(axis=1)
        same = shared >= SAME_FACE_OVERLAP * (areas + areas[best] - shared)
        weights = confidence[same] ** 4
        mean = (points[same] * (weights / weights.sum())[:, np.newaxis, np.newaxis]).sum(axis=0)
        found.append(Detection(float(confidence[best]), mean[:2], mean[2:]))
        confidence, points = confidence[~same], points[~same]
    return found

"""Transforms between images, as 3×3 matrices over coordinates in which pixel centres are whole numbers."""

import math
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Points = NDArray[np.floating[Any]]
Transform = NDArray[np.floating[Any]]
Box = tuple[float, float, float, float]


def scaling(x: float, y: float) -> Transform:
    """What resizing an image by these factors does to its coordinates."""
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def shift(x: float, y: float) -> Transform:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], dtype=np.float64)


def rotation(turn: complex) -> Transform:
    """Rotate and scale about the origin, as multiplying x + iy by `turn` does."""
    return np.array([[turn.real, -turn.imag, 0], [turn.imag, turn.real, 0], [0, 0, 1]])


def scale_of(transform: Transform) -> float:
    return math.hypot(transform[0, 0], transform[1, 0])


def move(points: Points, transform: Transform) -> Points:
    return points @ transform[:2, :2].T + transform[:2, 2]


def similarity(source: Points, target: Points, weights: Points) -> Transform:
    """The rotation, scale and shift that bring `source` nearest to `target`. The weights sum to 1."""
    here, there = source @ np.array([1, 1j]), target @ np.array([1, 1j])
    centred = here - here @ weights
    turn = np.vdot(centred * weights, there) / np.vdot(centred * weights, centred)
    offset = (there - turn * here) @ weights
    return shift(offset.real, offset.imag) @ rotation(turn)


def warp(image: Pixels, transform: Transform, size: tuple[int, int]) -> Pixels:
    """Resample under a similarity to `size` (width, height), first removing detail that would alias."""
    image, transform = _crop_to_what_is_seen(image, transform, size)
    while scale_of(transform) < 0.55 and min(image.shape[:2]) > 1:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cast(Pixels, cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        transform = transform @ scaling(2, 2)
    step = 1 / scale_of(transform)
    if step > 1.2:
        image = cast(Pixels, cv2.GaussianBlur(image, (3, 3), 0.55 * math.sqrt(step**2 - 1)))
    return cast(Pixels, cv2.warpAffine(image, transform[:2], size, borderMode=cv2.BORDER_REPLICATE))


def _crop_to_what_is_seen(
    image: Pixels, transform: Transform, size: tuple[int, int]
) -> tuple[Pixels, Transform]:
    x, y = size
    corners = move(np.array([[-2, -2], [x + 1, -2], [-2, y + 1], [x + 1, y + 1]]), np.linalg.inv(transform))
    last = np.array(image.shape[1::-1]) - 1
    left, top = corners.min(axis=0).clip(0, last).astype(int)
    right, bottom = corners.max(axis=0).clip(0, last).astype(int) + 2
    return image[top:bottom, left:right], transform @ shift(left, top)

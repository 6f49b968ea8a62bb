"""Which way a head is turned, by a measure that tilting a flat picture does not change."""

import math
from typing import NamedTuple, Self

import numpy as np

from app.faces.geometry import Points

BENT_YAW = 0.09
BENT_YAW_BY_NARROWING = 0.9


class Pose(NamedTuple):
    yaw: float  # the nose's offset from the line of eyes and mouth, in eye distances; + is the person's left
    width: float  # the eye distance over `size`: it shrinks when a head or a picture turns
    size: float  # pixels from the eyes to the mouth
    x: float
    y: float

    @classmethod
    def of(cls, landmarks: Points) -> Self:
        """The eyes and the mouth span an affine frame, in which only what stands out of their plane moves."""
        first_eye, second_eye, nose = landmarks[:3]
        between_eyes, mouth = landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0)
        across, down = second_eye - first_eye, mouth - between_eyes
        yaw = np.linalg.lstsq(np.column_stack([across, down]), nose - between_eyes)[0][0]
        size = math.hypot(*down)
        return cls(float(yaw), math.hypot(*across) / size, size, *between_eyes.tolist())

    def turn_from(self, front: "Pose") -> float:
        """The change of yaw since a frontal view, or 0 where a bent print could account for it.

        Bending a print also makes its nose move, but the face narrows more for the same movement.
        """
        change = self.yaw - front.yaw
        narrowing = 1 - self.width / front.width
        return change if abs(change) >= BENT_YAW + BENT_YAW_BY_NARROWING * narrowing else 0.0

"""Which way a head is turned, by a measure that tilting a flat picture does not change."""

import math
from typing import NamedTuple, Self

import numpy as np

from app.faces.geometry import Box, Points


class Pose(NamedTuple):
    yaw: float  # the nose's offset from the line of eyes and mouth, in eye distances; + is the person's left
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
        return cls(float(yaw), math.hypot(*down), *between_eyes.tolist())


class Outline(NamedTuple):
    """How the face lies in its box. Neither a mask nor sunglasses hide this."""

    eyes: float  # their offset from the middle, as a share of the width; + is the person's left
    breadth: float  # the width over the height
    roll: float  # in degrees

    @classmethod
    def of(cls, landmarks: Points, box: Box) -> Self:
        left, _, width, height = box
        across, down = landmarks[1] - landmarks[0]
        eyes = (float(landmarks[:2, 0].mean()) - left) / width - 0.5
        return cls(eyes, width / height, math.degrees(math.atan2(down, across)))

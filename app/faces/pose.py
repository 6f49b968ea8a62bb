"""Which way a head is turned, by a measure that tilting a flat picture does not change."""

import numpy as np

from app.faces.geometry import Points


def yaw(landmarks: Points) -> float:
    """How far the nose stands off the line from between the eyes to mid-mouth, in eye distances.

    Positive when the person turns to their own left. The eyes and the mouth span an affine frame, so all
    views of one flat picture agree; only a nose that stands out of that plane moves in it.
    """
    first_eye, second_eye, nose = landmarks[:3]
    between_eyes, mouth = landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0)
    frame = np.column_stack([second_eye - first_eye, mouth - between_eyes])
    return float(np.linalg.lstsq(frame, nose - between_eyes)[0][0])


def eye_distance(landmarks: Points) -> float:
    return float(np.linalg.norm(landmarks[1] - landmarks[0]))


def face_height(landmarks: Points) -> float:
    """From the eyes to the mouth: a size that turning the head does not change."""
    return float(np.linalg.norm(landmarks[3:].mean(axis=0) - landmarks[:2].mean(axis=0)))

"""Where a face lies in its chip."""

import numpy as np

from app.faces.geometry import Points, Transform, similarity

CHIP = 192
INNER_FACE = (51, 48, 141, 156)  # left, top, right, bottom: brow to chin, 6 rows to 5 columns

# Where the landmarks go. Stored faces were cut by it and keep no landmarks, so it must never change.
CHIP_LANDMARKS = np.array([[67.9, 66.3], [123.1, 66.3], [95.5, 98.7], [71.8, 124.2], [119.2, 124.2]])
# The eyes count most: under a mask the rest is a guess, and behind sunglasses they are still well placed.
_IMPORTANCE = np.array([6, 6, 1, 1, 1]) / 15
MIRRORED_ORDER = [1, 0, 2, 4, 3]


def chip_transform(landmarks: Points) -> Transform:
    return similarity(landmarks, CHIP_LANDMARKS, _IMPORTANCE)

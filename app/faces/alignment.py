"""Where a face lies in its chip."""

import numpy as np

from app.faces.geometry import Points, Transform, similarity

CHIP = 192
EMBEDDED = 150  # the embedding network sees the centre of the chip
MARGIN = (CHIP - EMBEDDED) // 2
INNER_FACE = (51, 48, 141, 156)  # left, top, right, bottom: brow to chin, 6 rows to 5 columns

# Where YuNet's landmarks lie in the chips that dlib cuts for its network: `python -m bench.alignment`.
TEMPLATE = np.array([[46.9, 45.3], [102.1, 45.3], [74.5, 77.7], [50.8, 103.2], [98.2, 103.2]]) + MARGIN
# The eyes count most: under a mask the rest is a guess, and behind sunglasses they are still well placed.
WEIGHTS = np.array([6, 6, 1, 1, 1]) / 15
MIRRORED_ORDER = [1, 0, 2, 4, 3]


def chip_transform(landmarks: Points) -> Transform:
    return similarity(landmarks, TEMPLATE, WEIGHTS)

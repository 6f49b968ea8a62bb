"""Where a face lies in its chip."""

import numpy as np

from app.faces.geometry import Points, Transform, similarity

CHIP = 192
EMBEDDED = 150  # the embedding network sees the centre of the chip
MARGIN = (CHIP - EMBEDDED) // 2
INNER_FACE = (51, 51, 141, 159)  # left, top, right, bottom: brow to chin, 6 rows to 5 columns

TEMPLATE = np.array([[47.0, 47], [102, 47], [74.5, 77], [51, 102], [98, 102]]) + MARGIN


def chip_transform(landmarks: Points) -> Transform:
    return similarity(landmarks, TEMPLATE)

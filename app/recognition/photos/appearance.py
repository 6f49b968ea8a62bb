"""The measurements of a chip that the cover detector and the witnesses share."""

from typing import cast

import cv2
import numpy as np

from app.faces import Face
from app.recognition.photos.layout import FACE, HEAD, cut
from solver import curvature, orientation
from solver.arrays import Floats
from solver.filters import blur

_OPPOSITE = 0.3


class Appearance:
    """Histograms are (8, rows, cols), in cells of 4 pixels of a 96 × 80 face or a 48 × 40 head."""

    def __init__(self, face: Face) -> None:
        self.face = face
        grey = cv2.cvtColor(face.chip, cv2.COLOR_RGB2GRAY).astype(np.float32)
        logs = np.log(grey + 2)  # light multiplies; its logarithm only adds
        inner = cast(Floats, cv2.resize(cut(logs, FACE), (80, 96)))[None]
        self.head: Floats = blur(cut(logs, HEAD), 0.5, stride=3)
        self.face_edges: Floats = orientation.histograms(inner, 0.6, 1.7, 4, _OPPOSITE)[0]
        self.face_lines: Floats = curvature.histograms(inner, 1.2, 1.7, 4)[0]
        self.head_edges: Floats = orientation.histograms(self.head[None], 0.6, 1.7, 4, _OPPOSITE)[0]

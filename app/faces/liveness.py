"""A person or a picture? Two small networks judge by what surrounds the face, such as a print's edges."""

import math
from functools import partial
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from app.faces import minifasnet
from app.faces.geometry import Box, Pixels
from app.faces.runtime import bgr_planes, open_session
from app.faces.torch_file import read_tensors
from app.faces.weights import MINIFASNET_CLOSE, MINIFASNET_WIDE, PretrainedFile, Weights

ZOOMS = {MINIFASNET_CLOSE: 2.7, MINIFASNET_WIDE: 4.0}  # the side of what each network sees, in faces
LIVE_CLASS = 1  # the other two classes are kinds of picture


def surroundings(pixels: Pixels, box: Box, photo_size: tuple[int, int]) -> tuple[Pixels, ...]:
    """For each network, a square around the face that is shrunk and shifted to fit the frame."""
    rows, columns = pixels.shape[:2]
    x, y, width, height = (value * columns / photo_size[0] for value in box)

    def square(zoom: float) -> Pixels:
        side = min(math.ceil(zoom * math.sqrt(width * height)), rows, columns)
        left = min(max(round(x + (width - side) / 2), 0), columns - side)
        top = min(max(round(y + (height - side) / 2), 0), rows - side)
        # With no smoothing, as in the networks' training.
        return cast(Pixels, cv2.resize(pixels[top : top + side, left : left + side], (minifasnet.SIDE,) * 2))

    return tuple(map(square, ZOOMS.values()))


class _Network:
    def __init__(self, file: PretrainedFile, path: Path) -> None:
        data = file.read(path)  # checked before it is unpickled
        self._session = open_session(minifasnet.to_onnx(read_tensors(data)))

    def __call__(self, square: Pixels) -> float:
        return float(self._session.run(None, {"input": bgr_planes(square)})[0][0, LIVE_CLASS])


class Liveness:
    def __init__(self, networks: list[_Network]) -> None:
        self._networks = networks

    def score(self, squares: tuple[Pixels, ...]) -> float:
        """Of a face's `surroundings`: near 1 for a person, and near 0 for a picture."""
        return float(np.mean([run(square) for run, square in zip(self._networks, squares, strict=True)]))


def load_liveness(weights: Weights) -> Liveness | None:
    networks = [weights.load(file, partial(_Network, file)) for file in ZOOMS]
    found = [network for network in networks if network]
    return Liveness(found) if found == networks else None

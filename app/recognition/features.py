"""The grey face, X, that RDLRR describes and the pictures show."""

from typing import cast

import cv2
import numpy as np

from app.faces import Face
from app.faces.geometry import Pixels, Transform, scaling, shift
from solver.arrays import Floats
from solver.despeckle import despeckle
from solver.orientation import CELL

SHAPE = (96, 80)
CELLS = (SHAPE[0] // CELL, SHAPE[1] // CELL)
_LEFT, _TOP, _WIDTH = 43, 34, 106  # in a chip: forehead to chin, and both eyes whole in a half-turned head
TO_CHIP = shift(_LEFT, _TOP) @ scaling(_WIDTH / SHAPE[1], _WIDTH / SHAPE[1])


def grey_crop(face: Face) -> Floats:
    return Face.whole(despeckle(face.chip), face.frame).grey(SHAPE)


def luminance(chip: Pixels) -> Floats:
    """Softened, so that it can be sampled at the size of X."""
    grey = cv2.cvtColor(chip, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return cast(Floats, cv2.GaussianBlur(grey, (3, 3), 0.55))


def sample(image: Floats, to_image: Transform, shape: tuple[int, int]) -> Floats:
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    return cast(Floats, cv2.warpAffine(image, to_image[:2], shape[::-1], flags=flags, borderMode=border))

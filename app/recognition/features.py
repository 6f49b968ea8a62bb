"""The grey face, X, that RDLRR describes and the pictures show."""

from typing import TypeVar, cast

import cv2
import numpy as np

from app.faces import Face
from app.faces.geometry import Pixels, Transform, scaling, shift
from solver.arrays import Floats
from solver.despeckle import despeckle
from solver.orientation import CELL

Image = TypeVar("Image", Floats, Pixels)

SHAPE = (96, 80)
CELLS = (SHAPE[0] // CELL, SHAPE[1] // CELL)
_LEFT, _TOP, _WIDTH = 43, 34, 106  # in a chip: forehead to chin, and both eyes whole in a half-turned head
TO_CHIP = shift(_LEFT, _TOP) @ scaling(_WIDTH / SHAPE[1], _WIDTH / SHAPE[1])


def grey_crop(face: Face) -> Floats:
    return Face.whole(despeckle(face.chip), face.photo_size).grey(SHAPE)


def grey_face(chip: Pixels) -> Floats:
    grey = cv2.cvtColor(chip, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return sample(cast(Floats, cv2.GaussianBlur(grey, (3, 3), 0.55)), TO_CHIP, SHAPE)


def sample(
    image: Image, to_image: Transform, shape: tuple[int, int], border: int = cv2.BORDER_REPLICATE
) -> Image:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Image, cv2.warpAffine(image, to_image[:2], shape[::-1], flags=flags, borderMode=border))

"""What a face seems to wear. This is judged without the gallery, which may be wearing the same."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import cast

import cv2
import numpy as np
from scipy.special import expit

from app.faces import CHIP
from app.faces.geometry import Pixels, scaling
from app.recognition.features import CELLS, TO_CHIP, sample
from solver.arrays import Floats
from solver.filters import blur, resize, shrink
from solver.orientation import DIRECTIONS, by_layer

GRID = (12, 10)  # the detector answers for each of these parts of X
_EYES, _MOUTH = np.s_[5:8, 2:18], np.s_[15:21, 5:15]  # in cells


class Cover(IntEnum):
    NONE = 0
    MASK = 1  # or a scarf
    SUNGLASSES = 2


@dataclass(frozen=True)
class CoverDetector:
    """A network of one hidden layer, trained on faces under drawn masks, glasses and patches."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    def odds(self, chip: Pixels, grey: Floats, x: Floats) -> Floats:
        """For each cell, the log odds that something hides it."""
        layer = np.maximum(clues(chip, grey, x) @ self.first + self.first_bias, 0)
        return resize((layer @ self.second + self.second_bias).reshape(GRID), CELLS)


def clues(chip: Pixels, grey: Floats, x: Floats) -> Floats:
    """Structure, tone, roughness and colour across the face, each relative to the face's own level."""
    logs = np.log(grey + 2)
    tone = shrink(logs, 4)
    roughness = np.log(shrink(np.square(logs - blur(logs, 1.5)), 8) + 1e-4)
    colours = sample(cv2.blur(chip, (9, 9)).astype(np.float32), TO_CHIP @ scaling(8, 8), GRID)
    tints = np.diff(np.log(colours + 8)).reshape(-1, 2)
    parts = [
        50 * shrink(by_layer(x)[:DIRECTIONS], 2),
        1.5 * (tone - tone.mean()),
        0.5 * (roughness - roughness.mean()),
        4 * (tints - tints.mean(axis=0)),
    ]
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)


def worn(odds: Floats) -> list[Cover]:
    parts = {Cover.MASK: _MOUTH, Cover.SUNGLASSES: _EYES}
    return [cover for cover, part in parts.items() if expit(odds[part]).mean() > 0.5]


def visible(odds: Floats) -> Floats:
    """Faint suspicions are dropped and likely ones made certain, so that a cover's rim goes with it."""
    return np.asarray(np.clip((0.55 - expit(odds)) / 0.3, 0, 1))


def dressed(chip: Pixels, cover: Cover) -> Pixels:
    """With a plain cover drawn on. The network then sees in an enrolled photo what it sees at the door."""
    if cover is Cover.NONE:
        return chip
    area, tone = _drawing(cover)
    return cast(Pixels, cv2.blendLinear(np.full_like(chip, tone), chip, area, 1 - area))


@cache
def _drawing(cover: Cover) -> tuple[Floats, int]:
    down, across = np.indices((CHIP, CHIP))
    aside = np.abs(across - (CHIP - 1) / 2)
    if cover is Cover.MASK:
        area, tone = down > 79 + 0.2 * aside, 200
    else:
        area, tone = np.abs((aside - 29) / 30) ** 3 + np.abs((down - 69) / 18) ** 3 < 1, 25
    return blur(area.astype(np.float32), 1.5), tone

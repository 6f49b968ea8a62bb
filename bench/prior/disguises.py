"""Random cameras and covers for a chip, so that the prior has seen more than press photos."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from app.faces import CHIP
from app.faces.geometry import Pixels
from bench import occluders
from solver.arrays import Floats

Shape = Callable[[Generator], Floats]
_DOWN, _ACROSS = np.indices((CHIP, CHIP), np.float32)
_EYE_LINE, _MIDDLE = 66, 95.5


def nudge(chip: Pixels, rng: Generator, strength: float = 1.0) -> Pixels:
    """The alignment's own error."""
    matrix = cv2.getRotationMatrix2D(
        (_MIDDLE, 80), rng.normal(0, 1.5 * strength), rng.normal(1, 0.025 * strength)
    )
    matrix = matrix + np.outer(rng.normal(0, 1.2 * strength, 2), [0, 0, 1])
    return cast(Pixels, cv2.warpAffine(chip, matrix, (CHIP, CHIP), borderMode=cv2.BORDER_REPLICATE))


def another_camera(chip: Pixels, rng: Generator) -> Pixels:
    """Light from one side, another tone curve, a colour cast or none, sharper or softer, and noise."""
    image = (chip.astype(np.float32) / 255) ** np.float32(np.exp(rng.normal(0, 0.25)))
    side = np.tanh((_ACROSS - _MIDDLE) / rng.uniform(10, 60)) * rng.normal(0, 0.25)
    image *= np.exp(side + rng.normal(-0.1, 0.2))[..., None] * np.exp(rng.normal(0, 0.08, 3))
    if rng.random() < 0.5:
        image = np.repeat(image @ np.array([[0.3], [0.59], [0.11]], np.float32), 3, axis=2)
    soft = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.6, 2))
    image = image + rng.uniform(-1, 1) * (soft - image)
    return _pixels(255 * image + rng.uniform(0, 3) * rng.standard_normal((CHIP, CHIP, 1), np.float32))


def mask(rng: Generator) -> Floats:
    """Anything from a fitted mask that peaks on the nose to a scarf right across."""
    away = np.abs(_ACROSS - rng.normal(_MIDDLE, 8))
    top = (
        rng.triangular(74, 84, 112)
        + rng.uniform(-0.05, 0.35) * away
        + rng.normal(0, 0.05) * (_ACROSS - _MIDDLE)
    )
    half_width, chin = (rng.uniform(52, 68), rng.uniform(150, 180)) if rng.random() < 0.6 else (300, 400)
    inside = (away / half_width) ** 3 + (np.maximum(_DOWN - 95, 0) / (chin - 95)) ** 3 < 1
    return np.asarray((top < _DOWN) & inside, np.float32)


def glasses(rng: Generator) -> Floats:
    """Two lenses and a bridge, or one band."""
    below = _DOWN - rng.normal(_EYE_LINE + 1, 4) - rng.normal(0, 0.04) * (_ACROSS - _MIDDLE)
    away, height = np.abs(_ACROSS - rng.normal(_MIDDLE, 2)), rng.uniform(10, 21)
    if rng.random() < 0.3:
        return np.asarray((np.abs(below) < height) & (away < rng.uniform(48, 100)), np.float32)
    squareness, width = rng.uniform(2, 4), rng.uniform(20, 27)
    lenses = np.abs((away - 29) / width) ** squareness + np.abs(below / height) ** squareness < 1
    return np.asarray(lenses | (np.abs(below + height / 2) < 2) & (away < 60), np.float32)


def patch(rng: Generator) -> Floats:
    """A hand, a phone or a hat: a box or an oval anywhere on the face."""
    down = (_DOWN - rng.uniform(35, 155)) / rng.uniform(14, 45)
    across = (_ACROSS - rng.uniform(45, 147)) / rng.uniform(14, 45)
    if rng.random() < 0.6:
        return (np.maximum(np.abs(down), np.abs(across)) < 1).astype(np.float32)
    return (np.hypot(down + rng.normal(0, 0.4) * across, across) < 1.15).astype(np.float32)


def cover(chip: Pixels, shape: Shape, rng: Generator, scraps: Sequence[Pixels]) -> tuple[Pixels, Floats]:
    """The chip under a cover of that shape, and where the cover is. `scraps` lend real textures."""
    area = cast(Floats, cv2.GaussianBlur(shape(rng), (0, 0), rng.uniform(0.3, 1.2)))
    lens = shape is glasses and rng.random() < 0.75
    material = _lens(rng) if lens else _material(rng, scraps)
    opacity = area[..., None] * (rng.uniform(0.8, 1.1) if lens else 1)
    return _pixels(chip + np.minimum(opacity, 1) * (material - chip)), area


def _lens(rng: Generator) -> NDArray[Any]:
    reflections = rng.uniform(0, 60) * np.maximum(_clouds(rng, rng.integers(8, 40)) - 0.5, 0)
    return np.asarray(np.multiply.outer(rng.uniform(0, 45) + reflections, np.exp(rng.normal(0, 0.2, 3))))


def _material(rng: Generator, scraps: Sequence[Pixels]) -> NDArray[Any]:
    colour: NDArray[Any] = rng.uniform(15, 240) * np.exp(rng.normal(0, rng.choice([0, 0.1, 0.4]), 3))
    shading: NDArray[Any] = np.exp(rng.uniform(0, 0.25) * _clouds(rng, rng.integers(3, 10)))[..., None]
    match rng.integers(6):
        case 0:  # plain
            return np.asarray(colour * shading)
        case 1:  # pleated
            bow = rng.normal(0, 0.002) * (_ACROSS - _MIDDLE) ** 2
            pleats = (_DOWN + bow + 2 * _clouds(rng, 6)) / rng.uniform(7, 22) % 1
            return np.asarray(colour * shading * (1 - rng.uniform(0.05, 0.3) * pleats[..., None]))
        case 2:  # printed
            ink = _clouds(rng, rng.integers(6, 60))[..., None] > rng.uniform(0, 1.5)
            return np.asarray(np.where(ink, rng.uniform(0, 255, 3), colour) * shading)
        case 3:  # woven, or pure noise
            weave = occluders.texture if rng.random() < 0.8 else occluders.noise
            return np.asarray(weave((CHIP, CHIP), rng)[..., None] * colour / colour.mean())
    scrap = scraps[int(rng.integers(len(scraps)))]
    matrix = cv2.getRotationMatrix2D(
        rng.uniform(0, CHIP, 2).tolist(), rng.uniform(40, 320), np.exp(rng.normal(0, 0.6))
    )
    return cv2.warpAffine(scrap, matrix, (CHIP, CHIP), borderMode=cv2.BORDER_REFLECT).astype(np.float32)


def _clouds(rng: Generator, cells: int | np.integer[Any]) -> Floats:
    coarse = rng.standard_normal((int(cells), int(cells)), np.float32)
    return cast(Floats, cv2.resize(coarse, (CHIP, CHIP), interpolation=cv2.INTER_CUBIC))


def _pixels(image: NDArray[Any]) -> Pixels:
    return image.clip(0, 255).astype(np.uint8)

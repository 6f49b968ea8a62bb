"""Ways to cover a face. Each draws on a copy of a grey image and says which pixels it replaced."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Fill = Callable[[tuple[int, int], Generator], Grey]
Occluder = Callable[[Grey, Generator], tuple[Grey, Mask]]


def picture(source: Image.Image) -> Fill:
    """The same picture every time, resized to the block."""
    return lambda shape, _: np.asarray(source.resize(shape[::-1]))


def noise(shape: tuple[int, int], rng: Generator) -> Grey:
    return rng.integers(256, size=shape, dtype=np.uint8)


def texture(shape: tuple[int, int], rng: Generator) -> Grey:
    """A new pattern every time: clouds and wavy stripes of random scale, direction and contrast."""
    clouds = ndimage.gaussian_filter(rng.normal(size=shape), rng.uniform(1, 6, size=2))
    clouds /= clouds.std()
    down, across = np.indices(shape)
    angle, period = rng.uniform(0, np.pi), rng.uniform(6, 30)
    stripes = np.sin(2 * np.pi * (across * np.cos(angle) + down * np.sin(angle)) / period + clouds)
    pattern = clouds + rng.uniform(0, 2) * stripes
    return _grey(rng.uniform(70, 180) + rng.uniform(30, 70) * pattern / pattern.std())


def plain(darkest: float, lightest: float) -> Fill:
    """One random tone with faint folds, like a lens or a cloth."""

    def fill(shape: tuple[int, int], rng: Generator) -> Grey:
        folds = ndimage.gaussian_filter(rng.normal(size=shape), (2, 6))
        return _grey(rng.uniform(darkest, lightest) + 6 * folds / folds.std() + rng.normal(0, 2, shape))

    return fill


def square(share: float, fill: Fill, *, centred: bool = False) -> Occluder:
    """A block of `share` of the area, at a random place. It is square unless the image is too narrow."""

    def cover(image: Grey, rng: Generator) -> tuple[Grey, Mask]:
        rows, cols = image.shape
        width = min(round((share * image.size) ** 0.5), cols)
        height = min(round(share * image.size / width), rows)
        if centred:
            top, left = (rows - height) // 2, (cols - width) // 2
        else:
            top, left = int(rng.integers(rows - height + 1)), int(rng.integers(cols - width + 1))
        return _paste(image, fill((height, width), rng), top, left)

    return cover


def band(start: float, share: float, fill: Fill) -> Occluder:
    """A full-width band that begins `start` of the way down."""

    def cover(image: Grey, rng: Generator) -> tuple[Grey, Mask]:
        rows, cols = image.shape
        height = round(share * rows)
        return _paste(image, fill((height, cols), rng), min(round(start * rows), rows - height), 0)

    return cover


def speckled(share: float, block: Occluder) -> Occluder:
    """`block`, and then `share` of all the pixels replaced by noise."""

    def cover(image: Grey, rng: Generator) -> tuple[Grey, Mask]:
        covered, mask = block(image, rng)
        specks = rng.permutation(image.size).reshape(image.shape) < share * image.size
        return np.where(specks, noise((image.shape[0], image.shape[1]), rng), covered), mask | specks

    return cover


def _paste(image: Grey, patch: Grey, top: int, left: int) -> tuple[Grey, Mask]:
    covered, mask = image.copy(), np.zeros(image.shape, bool)
    area = np.s_[top : top + patch.shape[0], left : left + patch.shape[1]]
    covered[area], mask[area] = patch, True
    return covered, mask


def _grey(levels: NDArray[np.float64]) -> Grey:
    return levels.clip(0, 255).round().astype(np.uint8)

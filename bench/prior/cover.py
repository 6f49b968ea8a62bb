"""Trains the cover detector on drawn covers."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from app.faces import CHIP
from app.faces.geometry import Pixels
from app.recognition.cover import GRID, CoverDetector, clues
from app.recognition.features import SHAPE, TO_CHIP, grey_face, sample
from bench.prior import disguises
from bench.prior.disguises import glasses, mask, patch
from solver.arrays import Floats
from solver.filters import shrink
from solver.orientation import orientation_image

_OUTFITS = [(), (), (), (mask,), (mask,), (glasses,), (glasses,), (patch,), (patch,), (mask, glasses)]
_OUTFITS_A_PHOTO = 6


def fit_cover_detector(chips: Sequence[Pixels], rng: Generator) -> CoverDetector:
    outfits = rng.integers(len(_OUTFITS), size=(_OUTFITS_A_PHOTO, len(chips)))
    examples = [_example(chips[i], _OUTFITS[own], rng, chips) for (_, i), own in np.ndenumerate(outfits)]
    inputs, covered = map(np.stack, zip(*examples, strict=True))
    centre = inputs.mean(axis=0)
    inputs -= centre
    network = MLPClassifier([192], alpha=0.1, batch_size=256, learning_rate_init=1e-3, random_state=0)
    for _ in range(24):
        # Dropping inputs at random stops it leaning on the quirks of drawn covers.
        kept = rng.random(inputs.shape, np.float32) > 0.25
        network.partial_fit(inputs * kept / np.float32(0.75), covered, classes=np.arange(covered.shape[1]))
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    return CoverDetector(first, first_bias - centre @ first, second, second_bias)


def _example(
    chip: Pixels, outfit: Sequence[disguises.Shape], rng: Generator, scraps: Sequence[Pixels]
) -> tuple[Floats, np.ndarray]:
    chip = disguises.nudge(np.ascontiguousarray(chip[:, :: rng.choice([1, -1])]), rng, 2 if outfit else 1)
    covered = np.zeros((CHIP, CHIP), np.float32)
    for shape in outfit:
        chip, area = disguises.cover(chip, shape, rng, scraps)
        covered = np.maximum(covered, area)
    if rng.random() < 0.7:
        chip = disguises.another_camera(chip, rng)
    grey = grey_face(chip)
    parts = shrink(sample(covered, TO_CHIP, SHAPE), SHAPE[0] // GRID[0])
    return clues(chip, grey, orientation_image(grey[None])[0]), parts.ravel() > 0.4

"""Trains the cover detector on drawn covers."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from app.faces import CHIP, Face
from app.faces.geometry import Pixels
from app.recognition.photos.appearance import Appearance
from app.recognition.photos.cover import CELLS, CoverDetector, clues
from app.recognition.photos.layout import HEAD, cut
from bench.prior import disguises
from bench.prior.disguises import glasses, mask, patch
from solver.arrays import Floats

_OUTFITS = [(), (), (), (mask,), (mask,), (glasses,), (patch,), (patch,), (patch,), (mask, glasses)]


def fit_cover_detector(chips: Sequence[Pixels], rng: Generator) -> CoverDetector:
    examples = [_example(chip, outfit, rng, chips) for outfit in _OUTFITS for chip in chips]
    inputs, covered = map(np.stack, zip(*examples, strict=True))
    centre = inputs.mean(axis=0)
    inputs -= centre
    network = MLPClassifier([256], alpha=0.3, batch_size=256, learning_rate_init=1e-3, random_state=0)
    for _ in range(14):
        # Dropping inputs at random stops it leaning on the quirks of drawn covers.
        kept = rng.random(inputs.shape, np.float32) > 0.25
        network.partial_fit(inputs * kept / np.float32(0.75), covered, classes=np.arange(covered.shape[1]))
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    return CoverDetector(first, first_bias - centre @ first, second, second_bias)


def _example(
    chip: Pixels, outfit: Sequence[disguises.Shape], rng: Generator, scraps: Sequence[Pixels]
) -> tuple[Floats, np.ndarray]:
    chip = disguises.nudge(np.ascontiguousarray(chip[:, :: rng.choice([1, -1])]), rng, 1.5)
    covered = np.zeros((CHIP, CHIP), np.float32)
    for shape in outfit:
        chip, area = disguises.cover(chip, shape, rng, scraps)
        covered = np.maximum(covered, area)
    if rng.random() < 0.7:
        chip = disguises.another_camera(chip, rng)
    cells = cv2.resize(cut(covered, HEAD), CELLS[::-1], interpolation=cv2.INTER_AREA)
    return clues(Appearance(Face.whole(chip, (CHIP, CHIP)))), cells.ravel() > 0.4

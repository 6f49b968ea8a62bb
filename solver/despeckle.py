"""Repair an image in which pixels all over the place were replaced by random values."""

import numpy as np
from numpy.typing import NDArray

from solver.arrays import Floats
from solver.filters import blur

_LEVELS = np.linspace(0, 255, 32, dtype=np.float32)[:, None, None]
_JUMP = 40  # grey levels by which a speck stands out
_SPECKLED = 0.03  # the share of specks that an image must have nearly everywhere to be repaired
_REACH = 1.3  # pixels over which neighbours are consulted
_TOLERANCES = (14, 10, 8)  # grey levels within which a pixel is believed, round by round
_INERTIA = 0.02  # the last estimate's weight, which decides where no neighbour is believed


def despeckle(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Estimate each pixel from the neighbours that agree. An ordinary image is returned as it is.

    Call it before resizing, which would average the specks into the picture.
    """
    levels = image.astype(np.float32)
    if not _is_speckled(levels):
        return image
    estimate = _local_mode(levels)
    own_weight = 1 / (2 * np.pi * _REACH**2)  # taken out, so that a speck cannot vouch for itself
    for tolerance in _TOLERANCES:
        likelihood = 64 / tolerance * np.exp(-0.5 * ((levels - estimate) / tolerance) ** 2)
        belief = likelihood / (likelihood + 1)
        terms = np.stack([belief * levels, belief])
        total, weight = blur(terms, _REACH) - own_weight * terms
        estimate = (total + _INERTIA * estimate) / (weight + _INERTIA)
    total, weight = blur(terms, 1.0)
    repaired: Floats = (total + _INERTIA * estimate) / (weight + _INERTIA)
    return repaired.clip(0, 255).round().astype(np.uint8)


def _is_speckled(levels: Floats) -> bool:
    """Whether specks reach even the calmest tenth of the image, unlike a patterned cloth's."""
    if min(levels.shape) < 16:
        return False
    centre = levels[1:-1, 1:-1]
    neighbours = levels[:-2, 1:-1], levels[2:, 1:-1], levels[1:-1, :-2], levels[1:-1, 2:]
    specks = np.sum([np.abs(centre - neighbour) > _JUMP for neighbour in neighbours], axis=0) >= 3
    return bool(np.quantile(blur(specks.astype(np.float32), 2.0, stride=4), 0.1) > _SPECKLED)


def _local_mode(levels: Floats) -> Floats:
    """The commonest grey level around each pixel. Unlike the median, it survives a majority of specks."""
    counts = blur(np.exp(-0.5 * np.minimum((levels - _LEVELS) / 12, 6) ** 2), 2.0)
    votes = np.maximum(counts, 1e-3) ** 8
    mode: Floats = (votes * _LEVELS).sum(axis=0) / votes.sum(axis=0)
    return mode

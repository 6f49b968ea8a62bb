"""Redraw a covered face from one person's photos, and say which pixels are hidden."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from solver.arrays import Floats, flat
from solver.filters import blur
from solver.lighting import local_contrast

_ROUNDS = 4
# Ridge penalties, for each pixel, on the three ways in which the mean face may change.
_PHOTO_PENALTY, _LIGHT_PENALTY, _SHIFT_PENALTY = 5e-5, 4e-4, 2e-4
# The typical error of a visible pixel is held within these shares of the face's brightness.
_ERROR_RANGE = (0.04, 0.12)
_OUTLIER = 2.5  # typical errors: a pixel further off than this speaks for an occluder
_SURPRISE_CAP = 6.5


@dataclass(frozen=True)
class Recovery:
    face: Floats  # grey levels
    hidden: Floats  # 0 where the face shows, 1 where something covers it


def recover(x: Floats, atoms: Floats) -> Recovery:
    """Fit one person's (n, rows, cols) `atoms` to the visible part of the image `x`, all in grey levels.

    It alternates  min Σ visible·(x - Dz)² + ridge(z)  with a new guess at what is visible.
    """
    brightness = x.mean() + 1
    target = x / brightness
    basis, penalties = _basis(atoms)

    def fit(visible: Floats) -> Floats:
        weighted = basis * (visible.ravel() + 1e-4)
        z = np.linalg.solve(weighted @ basis.T + penalties, weighted @ target.ravel())
        return np.reshape(z @ basis, x.shape)

    mine, theirs = structure(np.stack([x, atoms.mean(axis=0)]))
    agreement = blur(mine * theirs, 5.0)
    lit = np.minimum(2 * blur(target, 3.0), 1)
    visible = _surest_part(agreement * lit)
    for _ in range(_ROUNDS):
        visible = _visible(_surprise(target, fit(visible), visible), agreement)
    return Recovery((fit(visible**2) * brightness).clip(0, 255), (1 - visible).clip(0, 1))


def structure(images: Floats) -> Floats:
    """Detail whose local product, between two photos, is near 0 unless both show the same thing there."""
    return local_contrast(images, scale=2.0, faint=0.03)


def _surest_part(agreement: Floats) -> Floats:
    """Where to begin: the best-matching lit area, leaning upwards because masks are the commonest cover."""
    leaning = agreement - 0.1 * _coordinates(agreement.shape)[0]
    surest: Floats = expit(40 * (leaning - 0.6 * leaning.max()))
    return surest


def _surprise(target: Floats, fitted: Floats, visible: Floats) -> Floats:
    """Each pixel's error in typical errors, capped so that a small highlight does not pass for a cover."""
    error = np.abs(target - fitted)
    share = visible / visible.sum()
    level = max(float(np.vdot(share, target)), 1.0)
    typical = np.clip(np.vdot(share, error), _ERROR_RANGE[0] * level, _ERROR_RANGE[1] * level)
    surprise: Floats = np.minimum(error / typical, _SURPRISE_CAP)
    return surprise


def _visible(surprise: Floats, agreement: Floats) -> Floats:
    """Weigh a pixel's error, whether the structure around it matches, and what its neighbours are."""
    evidence = _OUTLIER - blur(surprise, 1.7) + 3 * (agreement - 0.2 * agreement.max())
    neighbours = 2 * blur(expit(8 * evidence), 8.0) - 1
    visible: Floats = expit(8 * (evidence + 1.5 * neighbours))
    return visible + 1e-6


def _basis(atoms: Floats) -> tuple[Floats, Floats]:
    """The mean face and the ways it may change, as rows, with their penalty matrix."""
    atoms = atoms / (atoms.mean(axis=(1, 2), keepdims=True) + 1)
    mean = atoms.mean(axis=0)
    down, across = _coordinates(mean.shape)
    # Light varies only from side to side: a gain that varied downwards would explain a scarf away.
    light = np.stack([across, across**2 - 1 / 3, across**3 - 0.6 * across, np.tanh(6 * across) - across])
    shifts = np.stack(
        [slope * field for slope in np.gradient(blur(mean, 0.7)) for field in (1, down, across)]
    )
    parts = [mean[None], atoms - mean, mean * light, shifts]
    penalties = np.repeat([1e-6, _PHOTO_PENALTY, _LIGHT_PENALTY, _SHIFT_PENALTY], [len(p) for p in parts])
    return flat(np.concatenate(parts)), np.diag(penalties * mean.size).astype(np.float32)


@cache
def _coordinates(shape: tuple[int, int]) -> Floats:
    """Each pixel's place down and across, from -1 to 1."""
    axes = (np.linspace(-1, 1, size, dtype=np.float32) for size in shape)
    return np.stack(np.meshgrid(*axes, indexing="ij"))

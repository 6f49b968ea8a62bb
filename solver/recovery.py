"""Redraw a covered face from one person's photos, and say which pixels are hidden.

An orientation image can't be turned back into a face, so this works on grey levels. Without other evidence,
hidden means unlike these photos: a deep shadow counts, and a cover of the skin's tone can be missed. What all
of the photos cover can't be recovered.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from solver.arrays import Floats, flat
from solver.filters import blur, resize, shrink
from solver.lighting import local_contrast

_ROWS = 48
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
    """Fit one person's (n, rows, cols) `atoms` to the visible part of the image `x`, all in grey levels."""
    hidden = find_hidden(x, atoms)
    return Recovery(redraw(x, atoms, hidden), resize(hidden, x.shape))


def find_hidden(x: Floats, atoms: Floats, odds: Floats | None = None) -> Floats:
    """Alternate  min Σ visible·(x - Dz)² + ridge(z)  with a new guess at what is visible.

    `odds` are the log odds, from other evidence, that each part is hidden. The answer is at working size.
    """
    x, atoms = working_size(x), working_size(atoms)
    odds = np.zeros_like(x) if odds is None else resize(odds, x.shape)
    target, basis = x / (x.mean() + 1), _Basis(atoms)
    mine, theirs = structure(np.stack([x, atoms.mean(axis=0)]))
    agreement = blur(mine * theirs, 5.0)
    lit = np.minimum(2 * blur(target, 3.0), 1)
    visible = _surest_part(agreement * lit - 0.1 * odds)
    for _ in range(_ROUNDS):
        visible = _visible(_surprise(target, basis.fit(target, visible), visible), agreement, odds)
    return (1 - visible).clip(0, 1)


def redraw(x: Floats, atoms: Floats, hidden: Floats, shares: Floats | None = None) -> Floats:
    """The atoms, fitted to `x` where it is not hidden. It starts from their mean, weighted by `shares`."""
    brightness = x.mean() + 1
    face = _Basis(atoms, shares).fit(x / brightness, resize(1 - hidden, x.shape) ** 2)
    return np.asarray(face * brightness).clip(0, 255)


def working_size(images: Floats) -> Floats:
    """The constants here suit faces of about 48 rows, so larger ones are judged at that size."""
    return shrink(images, max(images.shape[-2] // _ROWS, 1))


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


def _visible(surprise: Floats, agreement: Floats, odds: Floats) -> Floats:
    """Weigh a pixel's error, whether the structure around it matches, and what its neighbours are."""
    evidence = _OUTLIER - blur(surprise, 1.7) + 3 * (agreement - 0.2 * agreement.max()) - odds
    neighbours = 2 * blur(expit(8 * evidence), 8.0) - 1
    visible: Floats = expit(8 * (evidence + 1.5 * neighbours))
    return visible + 1e-6


class _Basis:
    """The mean face and the ways it may change, with their penalties."""

    def __init__(self, atoms: Floats, shares: Floats | None = None) -> None:
        atoms = atoms / (atoms.mean(axis=(1, 2), keepdims=True) + 1)
        mean = np.average(atoms, axis=0, weights=shares)
        down, across = _coordinates(mean.shape)
        slopes = np.array(np.gradient(blur(mean, 0.7))) * np.float32(max(len(mean) // _ROWS, 1))
        shifts = np.concatenate([slopes, slopes * down, slopes * across])
        parts = [mean[None], atoms - mean, mean * _lights(mean.shape), shifts]
        penalties = np.repeat([1e-6, _PHOTO_PENALTY, _LIGHT_PENALTY, _SHIFT_PENALTY], [len(p) for p in parts])
        self._rows = flat(np.concatenate(parts))
        self._penalties = np.diag(penalties * mean.size).astype(np.float32)

    def fit(self, target: Floats, visible: Floats) -> Floats:
        weighted = self._rows * (visible.ravel() + 1e-4)
        z = np.linalg.solve(weighted @ self._rows.T + self._penalties, weighted @ target.ravel())
        return np.reshape(z @ self._rows, target.shape)


@cache
def _lights(shape: tuple[int, int]) -> Floats:
    """Light varies only from side to side: a gain that varied downwards would explain a scarf away."""
    across = _coordinates(shape)[1]
    return np.stack([across, across**2 - 1 / 3, across**3 - 0.6 * across, np.tanh(6 * across) - across])


@cache
def _coordinates(shape: tuple[int, int]) -> Floats:
    """Each pixel's place down and across, from -1 to 1."""
    axes = (np.linspace(-1, 1, size, dtype=np.float32) for size in shape)
    return np.stack(np.meshgrid(*axes, indexing="ij"))

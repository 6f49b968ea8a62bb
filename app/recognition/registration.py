"""Moving a probe on to a person's faces, since a cover shifts and scales the detector's landmarks."""

from dataclasses import replace

import numpy as np

from app.faces.geometry import Transform, rotation, scaling, shift
from app.recognition.cover import visible
from app.recognition.features import CELLS, SHAPE, sample
from app.recognition.probe import Probe
from solver.arrays import Floats
from solver.filters import blur, resize, shrink
from solver.orientation import CELL, orientation_image

_SMALL = (SHAPE[0] // 2, SHAPE[1] // 2)
_SCALES = (2, 1, 0.6)  # of the detail that is matched, from coarse to fine, in pixels of _SMALL
_STEPS = 4
_DAMPING = 0.02
_RADIUS = _SMALL[1] / 2  # a change of scale or angle is measured by how far it moves a point this far out
_FURTHEST = 8  # a fit that moves the face by more of these pixels has lost it

_CENTRE = (np.array(_SMALL) - 1) / 2
_DOWN, _ACROSS = ((np.indices(_SMALL) - _CENTRE[:, None, None]) / _RADIUS).astype(np.float32)
_FROM_SMALL = scaling(2, 2)


def register(probe: Probe, faces: Floats) -> Probe:
    """The probe under the rotation, scale and shift that match its visible part best, by Gauss-Newton."""
    if probe.odds is None:
        return probe
    image, to_image = probe.source or (probe.grey, np.eye(3))
    softened, weights = blur(image, 1.1), resize(visible(probe.odds), _SMALL).ravel()
    move = np.eye(3)
    for scale in _SCALES:
        target = _contrast(shrink(faces, 2), scale).mean(axis=0)
        down, across = np.gradient(target)
        slopes = np.stack([across * _ACROSS + down * _DOWN, down * _ACROSS - across * _DOWN, across, down])
        jacobian = slopes.reshape(4, -1)
        hessian = jacobian * weights @ jacobian.T
        solve = np.linalg.inv(hessian + (_DAMPING * hessian.trace() / 4 + 1e-6) * np.eye(4)) @ (
            jacobian * weights
        )
        target, wanted = target.ravel(), target.ravel() * weights
        for _ in range(_STEPS):
            seen = _contrast(sample(softened, to_image @ _FROM_SMALL @ move, _SMALL), scale).ravel()
            gain = max(seen @ wanted / (target @ wanted + 1e-6), 0.3)
            move = move @ _similarity(*(solve @ (target - seen / gain)))
    if not _reach(move) < _FURTHEST:
        return probe
    move = _FROM_SMALL @ move @ np.linalg.inv(_FROM_SMALL)
    grey = sample(image, to_image @ move, SHAPE)
    odds = sample(probe.odds, scaling(1 / CELL, 1 / CELL) @ move @ scaling(CELL, CELL), CELLS)
    return replace(
        probe, grey=grey, x=orientation_image(grey[None])[0], odds=odds, source=(image, to_image @ move)
    )


def _contrast(images: Floats, scale: float) -> Floats:
    logs = np.log(images + 2)
    detail = blur(logs, scale) - blur(logs, 2.5 * scale)
    return detail / (np.sqrt(blur(detail**2, 3 * scale)) + 0.02)


def _similarity(growth: float, turn: float, x: float, y: float) -> Transform:
    row, column = _CENTRE
    return shift(column + x, row + y) @ rotation(1 + complex(growth, turn) / _RADIUS) @ shift(-column, -row)


def _reach(move: Transform) -> float:
    centre = np.array([_CENTRE[1], _CENTRE[0], 1])
    return max(float(np.linalg.norm(move @ centre - centre)), _RADIUS * abs(complex(*move[:2, 0]) - 1))

"""Moving a face on to others, since a cover shifts and scales the detector's landmarks."""

import cv2
import numpy as np

from app.faces.geometry import Transform, rotation, scaling, shift
from app.recognition.features import SHAPE, sample
from solver.arrays import Floats
from solver.filters import blur, resize, shrink

_SMALL = (SHAPE[0] // 2, SHAPE[1] // 2)  # the work is done at this size, and pixels below are its pixels
_SCALES = (2, 1, 0.6)  # of the detail that is matched, from coarse to fine
_STEPS, _SETTLED = 4, 0.15
_DAMPING = 0.02
_RADIUS = _SMALL[1] / 2  # a change of scale or angle is measured by how far it moves a point this far out
_FURTHEST = 8  # a fit that moves the face further has lost it

_CENTRE = (np.array(_SMALL) - 1) / 2
_DOWN, _ACROSS = ((np.indices(_SMALL) - _CENTRE[:, None, None]) / _RADIUS).astype(np.float32)


def register(grey: Floats, visible: Floats, faces: Floats) -> Transform:
    """The rotation, scale and shift by which to sample `grey` so that it matches `faces`, by Gauss-Newton."""
    weights = np.clip(2 * blur(resize(visible, _SMALL), 1.0) - 1, 0, 1)  # a cover's rim must not pull
    logs, targets = np.log(shrink(grey, 2) + 2), np.log(shrink(faces, 2) + 2)
    move = np.eye(3)
    for scale in _SCALES:
        image, target = (
            np.dstack([_contrast(logs, scale, weights), weights]),
            _contrast(targets, scale).mean(axis=0),
        )
        down, across = np.gradient(target)
        slopes = np.stack([across * _ACROSS + down * _DOWN, down * _ACROSS - across * _DOWN, across, down])
        jacobian, target = slopes.reshape(4, -1), target.ravel()
        for _ in range(_STEPS):
            seen, shown = sample(image, move, _SMALL, cv2.BORDER_CONSTANT).reshape(-1, 2).T
            gain = max(seen * shown @ target / (target * shown @ target + 1e-6), 0.3)
            hessian = jacobian * shown @ jacobian.T
            hessian += (_DAMPING * hessian.trace() / 4 + 1e-6) * np.eye(4)
            step = np.linalg.solve(hessian, jacobian @ (shown * (target - seen / gain)))
            move = move @ _similarity(*step)
            if np.abs(step).max() < _SETTLED:
                break
    return scaling(2, 2) @ move @ scaling(0.5, 0.5) if _reach(move) < _FURTHEST else np.eye(3)


def _contrast(logs: Floats, scale: float, weights: Floats | None = None) -> Floats:
    """Detail of about that size at unit strength, from the pixels that have weight."""

    def around(values: Floats, sigma: float) -> Floats:
        return (
            blur(values, sigma)
            if weights is None
            else blur(values * weights, sigma) / (blur(weights, sigma) + 1e-6)
        )

    detail = around(logs, scale) - around(logs, 2.5 * scale)
    return detail / (np.sqrt(around(detail**2, 3 * scale)) + 0.02)


def _similarity(growth: float, turn: float, x: float, y: float) -> Transform:
    row, column = _CENTRE
    return shift(column + x, row + y) @ rotation(1 + complex(growth, turn) / _RADIUS) @ shift(-column, -row)


def _reach(move: Transform) -> float:
    centre = np.array([_CENTRE[1], _CENTRE[0], 1])
    return max(float(np.linalg.norm(move @ centre - centre)), _RADIUS * abs(complex(*move[:2, 0]) - 1))

"""Did a solid head turn, or a sheet of paper? Two views tell, by either of two signs.

The nose stands out. However a print is tilted or bent, its picture moves by a smooth warp. So fit such a
warp, plus one nose-shaped term that no sheet of paper can supply, and see how much of that term is needed.

The head is deep. As its eyes move to one side it stays as broad as it was, where a print grows narrow.
"""

from typing import NamedTuple, Self, cast

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict

from app.faces.alignment import chip_transform
from app.faces.face import Face
from app.faces.geometry import Pixels, Points, move
from app.faces.pose import Outline, Pose

# Yaws, in eye distances. A head that turns by 25° gives about 0.2; a flat photo tilted by 50°, 0.05.
TURNED = 0.13
MIN_PARALLAX = 0.05  # of the nose's pixels; a bent print can fool the landmarks, but gives about 0 here

MIN_SHIFT = 0.07  # of the eyes, as a share of the head's breadth
SHIFT_OF_A_PRINT = 0.6  # at most, for each share of its breadth that it loses
MAX_ROLL = 15  # degrees; beyond it, the box says nothing of the breadth
PAPER_MISMATCH = 0.07  # a smooth warp that fits as well as this has explained the whole turn

SHAPE = (64, 72)
UNIT = 32  # pixels between the eyes, and from the eyes to the mouth
BETWEEN_EYES = (35.5, 16)
NOSE_TIP_ROW = 34

BLURS = (4, 2, 1, 0.6)
STEPS = 5
DAMPING = 3
MIN_CORRELATION = 0.6
CLEAR_GAIN = 0.01  # in correlation, from the nose's term
START = np.array([10, 12])  # the nose's shift and the whole face's, in pixels for a yaw of 1
MAX_PARALLAX = 0.55  # beyond it, the fit has slipped

_ROWS, _COLUMNS = np.mgrid[8:52, 18:47]  # without the far cheek, which a turn to the left hides
_X, _Y = (_COLUMNS.ravel() - BETWEEN_EYES[0]) / 16, (_ROWS.ravel() - 32) / 16
_DOWN = np.array([np.ones_like(_X), _X, _Y, _X * _Y])
_ACROSS = np.array([*_DOWN, _X**2])


class Fit(NamedTuple):
    parallax: float  # how far the nose moved by itself, in eye distances and signed as a yaw; 0 if unclear
    flat_mismatch: float  # what the smooth warp alone leaves unexplained: 1 - correlation


class Turn(NamedTuple):
    """A later view, beside the front one."""

    yaw: float
    mismatch: float  # between the two, however a print of the front one might be warped
    is_solid: bool  # turned far enough to tell, and not as paper turns

    @property
    def side(self) -> int:
        """1 is the person's left, -1 their right."""
        return 1 if self.yaw > 0 else -1


class Front(BaseModel):
    """A face that looks at the camera, with a small grey picture of it."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    yaw: float
    outline: Outline
    picture: bytes

    @classmethod
    def of(cls, face: Face) -> Self:
        outline = Outline.of(face.landmarks, face.box)
        return cls(yaw=Pose.of(face.landmarks).yaw, outline=outline, picture=flattened(face).tobytes())

    def compare(self, face: Face) -> Turn:
        yaw = Pose.of(face.landmarks).yaw
        side = 1 if yaw > self.yaw else -1
        fit = fit_nose(np.frombuffer(self.picture, np.uint8).reshape(SHAPE), self.yaw, flattened(face), yaw)
        has_nose = side * fit.parallax >= MIN_PARALLAX
        is_deep = fit.flat_mismatch > PAPER_MISMATCH and self._is_deep(
            Outline.of(face.landmarks, face.box), side
        )
        return Turn(
            yaw - self.yaw, fit.flat_mismatch, abs(yaw - self.yaw) >= TURNED and (has_nose or is_deep)
        )

    def _is_deep(self, turned: Outline, side: int) -> bool:
        shift, narrowing = side * (turned.eyes - self.outline.eyes), 1 - turned.breadth / self.outline.breadth
        is_upright = max(abs(turned.roll), abs(self.outline.roll)) < MAX_ROLL
        return is_upright and shift >= MIN_SHIFT + SHIFT_OF_A_PRINT * narrowing


def flattened(face: Face) -> Pixels:
    """The face in grey, sheared and stretched to put its eyes and mouth in fixed places."""
    landmarks = move(face.landmarks, chip_transform(face.landmarks))
    between_eyes, mouth = landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0)
    axes = np.column_stack([landmarks[1] - landmarks[0], mouth - between_eyes]) / UNIT
    to_chip = np.column_stack([axes, between_eyes - axes @ BETWEEN_EYES])
    grey = cv2.GaussianBlur(cv2.cvtColor(face.chip, cv2.COLOR_RGB2GRAY), (0, 0), 1)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Pixels, cv2.warpAffine(grey, to_chip, SHAPE[::-1], flags=flags))


def fit_nose(front: Pixels, front_yaw: float, turned: Pixels, yaw: float) -> Fit:
    if yaw < front_yaw:
        mirrored = fit_nose(front[:, ::-1], -front_yaw, turned[:, ::-1], -yaw)
        return mirrored._replace(parallax=-mirrored.parallax)
    ridge = np.interp(_ROWS, [BETWEEN_EYES[1] - 4, NOSE_TIP_ROW, NOSE_TIP_ROW + 7], [0, 1, 0])
    nose = ridge * np.exp(-(((_COLUMNS - BETWEEN_EYES[0] - UNIT * front_yaw) / 8) ** 2))
    across = np.array([nose.ravel(), *_ACROSS])
    terms = np.zeros(len(across) + len(_DOWN))
    terms[:2] = START * (yaw - front_yaw)
    for blur in BLURS:  # Gauss-Newton, from coarse to fine
        fixed, moving = _band_pass(front, blur), _band_pass(turned, blur)
        fixed /= fixed[_ROWS, _COLUMNS].std() + 1e-6
        target = _sample(fixed, across, 0 * terms)
        slope_down, slope_across = np.array(np.gradient(fixed))[:, _ROWS.ravel(), _COLUMNS.ravel()]
        jacobian = np.vstack([across * slope_across, _DOWN * slope_down])
        step = np.linalg.solve(jacobian @ jacobian.T + DAMPING * np.eye(len(terms)), jacobian)
        for _ in range(STEPS):
            terms += step @ (target - _sample(moving, across, terms))

    parallax = float(terms[0] / UNIT)
    mismatch, flat_mismatch = (
        1 - np.mean(target * _sample(moving, across, each)) for each in (terms, np.array([0, *terms[1:]]))
    )
    is_clear = mismatch < 1 - MIN_CORRELATION and flat_mismatch - mismatch > min(CLEAR_GAIN, mismatch / 4)
    return Fit(parallax if is_clear and abs(parallax) < MAX_PARALLAX else 0.0, float(flat_mismatch))


def _band_pass(image: Pixels, blur: float) -> Points:
    """Drop the shading, which changes as a head turns."""
    grey = image.astype(np.float32)
    return np.subtract(cv2.GaussianBlur(grey, (0, 0), blur), cv2.GaussianBlur(grey, (0, 0), blur + 2))


def _sample(image: Points, across: Points, terms: Points) -> Points:
    """The inner face under the warp, with mean 0 and variance 1."""
    x = _COLUMNS + (terms[: len(across)] @ across).reshape(_COLUMNS.shape)
    y = _ROWS + (terms[len(across) :] @ _DOWN).reshape(_ROWS.shape)
    maps = x.astype(np.float32), y.astype(np.float32)
    seen = cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).ravel()
    return cast(Points, (seen - seen.mean()) / (seen.std() + 1e-6))

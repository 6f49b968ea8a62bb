"""What makes a photo unfit to enrol. Sunglasses, scarves and masks never do."""

import cv2
import numpy as np

from app.faces.face import Face
from app.faces.geometry import Box
from app.faces.pose import Pose
from app.problems import Problem

MIN_WIDTH = 48
MIN_HIGHLIGHTS = 25
MIN_SHARPNESS = 0.24
MAX_YAW = 0.45
MAX_BYSTANDER_PROMINENCE = 0.4
_GRID = (72, 60)


def check_quality(face: Face, bystanders: list[Box]) -> None:
    limit = MAX_BYSTANDER_PROMINENCE * _prominence(face.box, face.photo_size)
    # In a group selfie, the largest face is only that of whoever holds the phone.
    if len(bystanders) > 1 or any(_prominence(other, face.photo_size) > limit for other in bystanders):
        raise Problem(422, "several_faces", "The photo shows several people. Crop it to one person.")
    if min(face.box[2:]) < MIN_WIDTH:
        advice = f"The face is under {MIN_WIDTH} pixels wide. Come closer, or send the full-size photo."
        raise Problem(422, "too_small", advice)
    if highlights(face) < MIN_HIGHLIGHTS:
        raise Problem(422, "too_dark", "The face is too dark. Light it from the front.")
    if sharpness(face) < MIN_SHARPNESS:
        raise Problem(422, "blurred", "The face is blurred. Hold still, and check the camera's focus.")
    if abs(Pose.of(face.landmarks).yaw) > MAX_YAW:
        raise Problem(422, "turned_away", "The face is turned away. Look at the camera.")


def highlights(face: Face) -> float:
    """The grey level of the brightest parts, which dark skin or a black mask lowers less than the mean."""
    return float(np.percentile(face.grey(_GRID), 95))


def sharpness(face: Face) -> float:
    """Fine detail relative to coarse detail, so that exposure and contrast cancel."""
    grey = face.grey(_GRID)
    fine, medium, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.7, 1.4, 4))
    return float(np.std(fine - medium) / (np.std(medium - coarse) + 1e-6))


def _prominence(box: Box, photo_size: tuple[int, int]) -> float:
    """A face's area, which counts half at the edge of the frame."""
    x, y, width, height = box
    off_centre = ((2 * x + width) / photo_size[0] - 1) ** 2 + ((2 * y + height) / photo_size[1] - 1) ** 2
    return width * height / (1 + off_centre)

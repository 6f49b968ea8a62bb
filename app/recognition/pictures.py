"""Drawing what was seen: the face, the face without its cover, their difference, and the cover."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from app.faces.geometry import Pixels
from app.recognition.cover import visible, worn
from app.recognition.features import SHAPE
from app.recognition.prior import prior
from app.recognition.types import Member
from solver.arrays import Floats
from solver.cleaning import clean, patch
from solver.filters import resize
from solver.recovery import redraw

_CLEANED_TOGETHER = 16  # cleaning is quadratic in this


@dataclass(frozen=True)
class Pictures:
    aligned: Pixels  # X
    recovered: Pixels  # DZ
    error: Pixels  # 128 + E/2
    cover: Pixels  # white where the face is hidden

    @classmethod
    def of(cls, grey: Floats, face: Floats, hidden: Floats) -> Self:
        X, DZ, cover = (each.round().astype(np.int16) for each in (grey, face, 255 * resize(hidden, SHAPE)))
        return cls(*(image.astype(np.uint8) for image in (X, DZ, 128 + (X - DZ) // 2, cover)))


def uncover(member: Member) -> Floats:
    """Their enrolled faces with the covers taken off, so that none shows in DZ."""
    greys = member.stack("grey")
    if not member.has("odds"):
        batches = np.array_split(greys, -(-len(greys) // _CLEANED_TOGETHER))
        return np.concatenate([clean(batch).face for batch in batches]).clip(0, 255)
    odds = member.stack("odds")
    bare = np.array([not worn(each) for each in odds])
    if bare.all():
        return greys
    hidden = resize(1 - visible(odds), SHAPE)
    if not bare.any():
        return patch(greys, hidden, prior().mean_face)
    for covered in np.flatnonzero(~bare):
        greys[covered] = redraw(greys[covered], greys[bare], hidden[covered])
    return greys

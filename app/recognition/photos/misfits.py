"""Which of the photos offered for one person show somebody else."""

from collections.abc import Sequence

import numpy as np

from app.recognition.photos.layout import View
from app.recognition.photos.lens import Lens, likeness
from app.recognition.types import Arrays
from solver.arrays import Floats

_COVER_EXCUSES = 4.0  # by this much less may a pair score, for each share of a face that is hidden
# Photos that agree well come from one camera, through which strangers look alike too. So they raise the bar.
_BELOW_USUAL, _HIGHEST_BAR = 4.0, 3.8


def misfits(held: Sequence[Arrays], offered: Sequence[Arrays], lenses: Sequence[Lens]) -> list[int]:
    """The person is who the held photos show. With none, the most photos say, and in a tie the first."""
    scores = _pair_scores([*held, *offered], lenses)
    if len(scores) < 2:
        return []
    usual = np.median(np.where(np.eye(len(scores)), -np.inf, scores).max(axis=1))
    margins = scores - max(lenses[View.WHOLE].scale.doubt, min(usual - _BELOW_USUAL, _HIGHEST_BAR))
    core = list(range(len(held))) or [int((margins >= 0).sum(axis=1).argmax())]
    kept = _grown(core, margins)
    return [index for index in range(len(offered)) if len(held) + index not in kept]


def _grown(kept: list[int], margins: Floats) -> list[int]:
    """Takes in the best-fitting photo until none fits. Means count, so one lucky pair lets nobody in."""
    while len(kept) < len(margins):
        fits = margins[kept].mean(axis=0)
        fits[kept] = -np.inf
        if fits.max() < 0:
            break
        kept = [*kept, int(fits.argmax())]
    return kept


def _pair_scores(templates: Sequence[Arrays], lenses: Sequence[Lens]) -> Floats:
    """Each pair in the view that leaves a cover out, with an allowance for what is hidden."""

    def in_view(view: View) -> Floats:
        codes = np.array([template[view.name] for template in templates], np.float32)
        crowding = lenses[view].cohort.crowding(codes)
        return lenses[view].scale(likeness(codes @ codes.T, crowding, crowding[:, None]))

    views, hidden = (np.array([template[name] for template in templates]) for name in ("view", "hidden"))
    scores = np.choose(np.maximum.outer(views, views), [in_view(view) for view in View])
    return np.asarray(scores + _COVER_EXCUSES * np.maximum.outer(hidden, hidden), np.float32)

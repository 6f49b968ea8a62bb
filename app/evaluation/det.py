"""The DET curve: misses against strangers admitted, as the threshold moves."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from app.evaluation.trial import Outcome

TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
# Normal-deviate axes never reach 0 or 100%, so those are drawn on the edges.
LOWEST, HIGHEST = 0.0002, 0.99

_deviate = NormalDist().inv_cdf


def det_curve(outcomes: Sequence[Outcome]) -> list[tuple[float, float]]:
    """(strangers admitted, misses) at each threshold, from the strictest. Empty if it can't be drawn."""
    own = np.sort([_passing_score(each) for each in outcomes if not each.is_stranger])
    strangers = np.sort([_passing_score(each) for each in outcomes if each.is_stranger])
    if not own.size or not strangers.size:
        return []
    scores = np.concatenate([own, strangers, [np.inf]])
    thresholds = np.unique(scores[scores > -np.inf])[::-1]
    admitted = 1 - np.searchsorted(strangers, thresholds) / strangers.size
    missed = np.searchsorted(own, thresholds) / own.size
    return list(zip(admitted.tolist(), missed.tolist(), strict=True))


def along_axis(share: float) -> float:
    """Where a share lies on an axis, from 0 to 1."""
    deviate = _deviate(min(max(share, LOWEST), HIGHEST))
    return (deviate - _deviate(LOWEST)) / (_deviate(HIGHEST) - _deviate(LOWEST))


def _passing_score(outcome: Outcome) -> float:
    """The highest threshold at which a stranger gets in, or an enrolled person does as themselves."""
    up_to_the_threshold = outcome.reason in (None, "below_threshold")
    counts = outcome.is_stranger or outcome.nearest == outcome.person
    return outcome.score if up_to_the_threshold and counts else -np.inf

"""How much more alike a site's faces are than the prior's, because they share a camera, light or ancestry."""

import numpy as np

from solver.arrays import Floats, Labels

# Until the gallery shows otherwise, a site counts as this many people who all score this for each other.
_ASSUMED_PEOPLE, _ASSUMED_LEVEL = 4, 1.2
_SAME_PERSON = 4.0  # an enrolled pair that scores more may be one face under two names


def level(scores: Floats) -> float:
    """What one probe scores for people whom it does not show: everybody but the likeliest."""
    return float(_levels(scores.sum() - scores.max(), len(scores) - 1))


def summary(scores: Floats, owners: Labels) -> Floats:
    """From a group's photos (rows) against its people, one row: how many people vouch for the figure, and
    the mean square by which wrong people's scores exceed a photo's level. Those below it open no door."""
    others = scores.shape[1] - 1
    wrong = np.minimum(scores[owners[:, None] != np.arange(others + 1)], _SAME_PERSON).reshape(
        len(owners), others
    )
    excess = wrong - _levels(wrong.sum(axis=1, keepdims=True), others)
    return np.array([[others, 2 * np.square(excess.clip(0)).sum() / max(excess.size, 1)]], np.float32)


def spread(summaries: Floats) -> float:
    """How much wider strangers' scores scatter than in the prior. Never less."""
    people, squares = np.vstack([summaries, [_ASSUMED_PEOPLE, 1]]).T
    return float(max(np.average(squares, weights=people), 1) ** 0.5)


def _levels(sums: Floats, people: int) -> Floats:
    return (sums + np.float32(_ASSUMED_PEOPLE * _ASSUMED_LEVEL)) / np.float32(people + _ASSUMED_PEOPLE)

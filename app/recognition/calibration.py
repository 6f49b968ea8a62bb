"""From raw evidence to scores, which for strangers are at most standard normal, and on to a threshold.

The constants here were set on all the evaluation sets. docs/how-it-works.md gives the steps in words.
"""

import numpy as np
from scipy.special import ndtri

from app.recognition.cover import Cover
from app.recognition.prior import prior
from solver.arrays import Floats

# A few people say little about how alike a site's strangers are, so they get the threshold of this many.
FEWEST_PEOPLE = 30
TOO_CLOSE = 0.87  # of the best score
UNMISTAKABLE = 1.5  # above the threshold. Of the strangers who pass it, under one in 1,000 gets this far
SCORE_RANGE = (-10, 30)

NEIGHBOURS = 3
# Until its neighbours show otherwise, a probe is taken to be this many deviations more like everybody
# than chance. The assumption counts as much as this many enrolled people.
ASSUMED_LEVEL, ASSUMED_PEOPLE = 1.5, 10

STRANGERS_WZ = 0.25  # what a stranger reaches by sharing a camera. Only the excess counts beside the network
WZ_WEIGHT = 5.0
WZ_DEVIATION = 0.118  # with no network

LEAD_DEVIATION, LEAD_PEOPLE = 0.1, 2  # how wrong people's Wz scatters, until there are enough of them to see
LEAD_HEAVINESS = 1.42  # how much further strangers' leads reach than a standard normal variable


def threshold(stranger_rate: float, people: int) -> float:
    """A stranger has a chance with each person, so each may let in only their share of the rate."""
    return float(-ndtri(stranger_rate / max(people, FEWEST_PEOPLE)))


def standardised(cosines: Floats, cover: Cover) -> Floats:
    """In deviations from what strangers under that cover get in the prior."""
    mean, deviation = prior().strangers[cover]
    return np.asarray((cosines - mean) / deviation)


def of_the_network(cosines: Floats, cover: Cover) -> Floats:
    scores = standardised(cosines, cover)
    return scores - np.float32(level(scores))


def level(scores: Floats) -> float:
    """By how much the probe's next few people exceed what chance gives among so many (cohort normalisation).

    People of one ancestry, camera or cover are more alike to the network than the prior says. The mean over
    everybody would be diluted by unlike colleagues, and let a minority's strangers in.
    """
    others = len(scores) - 1
    ranks = np.arange(1, min(NEIGHBOURS, others) + 1)
    by_chance = -ndtri((ranks - 3 / 8) / (others + 1 / 4))  # Blom's expected order statistics
    excess = np.sum(-np.partition(-scores, ranks)[ranks] - by_chance) / max(len(ranks), 1) if others else 0
    return max(_with_assumption(float(excess), others), 0)


def _with_assumption(measured: float, others: int) -> float:
    return (others * measured + ASSUMED_PEOPLE * ASSUMED_LEVEL) / (others + ASSUMED_PEOPLE)


def beside_the_network(Wz: Floats) -> Floats:
    return np.asarray(WZ_WEIGHT * np.maximum(Wz - STRANGERS_WZ, 0))


def without_the_network(Wz: Floats, people: int) -> Floats:
    """Other people's atoms take what a camera adds to every face. With few, one person gets it."""
    return Wz / WZ_DEVIATION - _with_assumption(0, people - 1)


def leads(raw: Floats) -> Floats:
    """By how many of the others' deviations each person leads them."""
    others = len(raw) - 1
    means = (raw.sum() - raw) / max(others, 1)
    squares = np.maximum(np.square(raw).sum() - np.square(raw) - others * np.square(means), 0)
    variances = (squares + LEAD_PEOPLE * LEAD_DEVIATION**2) / (max(others - 1, 0) + LEAD_PEOPLE)
    return np.asarray((raw - means) / np.sqrt(variances) / LEAD_HEAVINESS, np.float32)


def with_best(scores: Floats, best: float) -> Floats:
    """The same ranking, with that score for the first."""
    return np.asarray(scores - scores.max() + best, np.float32)

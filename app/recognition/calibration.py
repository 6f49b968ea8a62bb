"""From a rate of strangers to a threshold, and from raw scores to ones that it applies to."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from solver.arrays import Floats

# A few people say little about how alike a site's strangers are, so they get the threshold of this many.
FEWEST_PEOPLE = 30
TOO_CLOSE = 0.87  # of the best score
_PRIOR_PEOPLE = 2
_LEAST = 0.1


def threshold(stranger_rate: float, people: int) -> float:
    """A stranger has a chance with each person, so each may let in only their share of the rate."""
    return float(-ndtri(stranger_rate / max(people, FEWEST_PEOPLE)))


@dataclass(frozen=True)
class Tail:
    """How strangers fare with a classifier whose raw scores mean something only beside each other."""

    deviation: float  # of the raw scores of wrong people; it counts when there are few of them
    heaviness: float  # how much further their standing reaches than a standard normal variable

    def standing(self, raw: Floats, place: int) -> float:
        """By how many of the others' standard deviations that person leads them."""
        others = np.delete(raw, place)
        if not others.size:
            return 0.0
        squares = others.size * others.var() + _PRIOR_PEOPLE * self.deviation**2
        return float((raw[place] - others.mean()) / np.sqrt(squares / (others.size - 1 + _PRIOR_PEOPLE)))


def scaled(raw: Floats, best: float) -> Floats:
    """The same ranking, with that score for the first."""
    return raw * np.float32(max(best, _LEAST) / max(raw.max(), 1e-6))

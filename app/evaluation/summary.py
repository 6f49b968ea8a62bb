"""Rates, with confidence intervals that count people, because one person's photos tend to fail together.

The method is a Bayesian bootstrap with one extra, unseen person who goes against the result: always an error
for the upper end, never for the lower. With one photo a person, that is the Clopper-Pearson interval. So with
no stranger admitted of 10, 100 or 3,700, the rate may still be 31%, 3.6% or 0.1%.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from app.evaluation.trial import Outcome

CONFIDENCE = 0.95
RESAMPLES = 4000


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    people: int
    low: float
    high: float

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None

    def __str__(self) -> str:
        if self.share is None:
            return "not measured"
        interval = f"{percent(self.low)} to {percent(self.high)}"
        return f"{self.count} of {self.total} = {percent(self.share)} ({interval})"


@dataclass(frozen=True)
class Summary:
    """Shares of photos. A refused photo is a miss, or a stranger kept out."""

    rank_1: Rate  # the right person came first, whatever the threshold
    admitted: Rate
    missed: Rate
    wrong_person: Rate  # an enrolled person was admitted as another; these are among the missed
    strangers_admitted: Rate


def summarise(outcomes: Sequence[Outcome]) -> Summary:
    probes = [outcome for outcome in outcomes if not outcome.is_stranger]
    strangers = [outcome for outcome in outcomes if outcome.is_stranger]
    return Summary(
        rank_1=rate(probes, lambda each: each.nearest == each.person),
        admitted=rate(probes, lambda each: each.admitted_as == each.person),
        missed=rate(probes, lambda each: each.admitted_as != each.person),
        wrong_person=rate(probes, lambda each: each.admitted_as not in (None, each.person)),
        strangers_admitted=rate(strangers, lambda each: each.admitted_as is not None),
    )


def rate(outcomes: Sequence[Outcome], counts: Callable[[Outcome], bool]) -> Rate:
    photos = Counter(outcome.person for outcome in outcomes)
    hits = Counter(outcome.person for outcome in outcomes if counts(outcome))
    totals = list(photos.values())
    high = _upper_bound([hits[person] for person in photos], totals)
    low = 1 - _upper_bound([photos[person] - hits[person] for person in photos], totals)
    return Rate(hits.total(), photos.total(), len(photos), low, high)


def percent(share: float) -> str:
    return f"{share:.2%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.1%}"


def _upper_bound(hits: list[int], totals: list[int]) -> float:
    """A Bayesian bootstrap over people, joined by one unseen person of whom every photo is a hit.

    A plain bootstrap would make "no errors seen" mean "no errors possible". With one photo a person,
    this is the Clopper-Pearson bound.
    """
    if hits == totals:
        return 1.0
    unseen = sum(totals) / len(totals)
    weights = np.random.default_rng(0).standard_exponential((RESAMPLES, len(totals) + 1), np.float32)
    counted, tried = (weights @ np.array([[*hits, unseen], [*totals, unseen]], np.float32).T).T
    return float(np.quantile(counted / tried, (1 + CONFIDENCE) / 2))

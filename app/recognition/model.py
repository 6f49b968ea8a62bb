"""One version of the gallery, ready to answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Literal
from uuid import UUID

import numpy as np

from app.recognition import calibration, checks
from app.recognition.answer import Finding, Verdict
from app.recognition.calibration import SCORE_RANGE, TOO_CLOSE
from app.recognition.checks import Vetting
from app.recognition.comparison import Comparison
from app.recognition.index import Index, best_first
from app.recognition.probe import Probe
from app.recognition.shard import Shard
from app.recognition.source import Source
from app.recognition.types import Arrays, Tuning
from solver.arrays import Floats

Method = Literal["fused", "rdlrr", "lh_esrc"]

CANDIDATES = 10
MOST_HIDDEN = 0.75


class Model:
    def __init__(self, shards: Sequence[Shard], source: Source, tuning: Tuning) -> None:
        self._index = Index(shards, source, tuning.gamma)
        self._rate = tuning.stranger_rate

    def threshold(self, claimed: UUID | None = None) -> float:
        return calibration.threshold(self._rate, 1 if claimed else len(self._index.people))

    def identify(self, probe: Probe, method: Method = "fused", claimed: UUID | None = None) -> Finding:
        threshold = self.threshold(claimed)
        if not self._index.people:
            verdict = _decide({}, threshold, claimed)
            return Finding(**vars(verdict), probe=probe, scores={}, occlusion=probe.occlusion, pictures=None)

        comparison = Comparison(probe, self._index, claimed)
        scores = comparison.scores if method == "fused" else _alone(method, comparison)
        occlusion = float(comparison.hidden.mean())
        if covered := len(comparison.judged.covers) > 1 or not occlusion <= MOST_HIDDEN:
            scores = calibration.with_best(scores, 0)  # so that it counts for nothing in an attempt either
        listed = self._listed(scores, claimed)
        verdict = _decide(listed, threshold, claimed)
        return Finding(
            **vars(replace(verdict, match=None, reason="covered") if covered else verdict),
            probe=probe,
            scores=listed,
            occlusion=occlusion,
            pictures=comparison.painter(),
        )

    def combine(self, frames: Sequence[Mapping[UUID, float]], claimed: UUID | None = None) -> Verdict:
        """Decide on each person's median, so that one frame can neither spoil an attempt nor win it."""
        enrolled = {person for frame in frames for person in frame if self._index.place(person) is not None}
        medians = {person: median(frame.get(person, 0.0) for frame in frames) for person in enrolled}
        return _decide(medians, self.threshold(claimed), claimed)

    def vet(self, templates: Sequence[Arrays], person: UUID | None) -> Vetting:
        return checks.vet(templates, person, self._index, self.threshold())

    def _listed(self, scores: Floats, claimed: UUID | None) -> dict[UUID, float]:
        places = [place for place in best_first(scores, CANDIDATES).tolist() if scores[place] > -np.inf]
        if (own := self._index.place(claimed)) is not None and own not in places:
            places.append(own)
        return {self._index.people[place].id: float(np.clip(scores[place], *SCORE_RANGE)) for place in places}


def _alone(method: Method, comparison: Comparison) -> Floats:
    """A paper's classifier ranks by itself, but never admits somebody whom the default would not."""
    few, fused = comparison.shortlist, comparison.scores
    raw = comparison.decomposition.Wz if method == "rdlrr" else few.lh_esrc_scores(comparison.registered.grey)
    leads = calibration.leads(raw)
    winner = few.places[leads.argmax()]
    agreed = fused[winner] if np.count_nonzero(fused > TOO_CLOSE * fused[winner]) == 1 else 0
    return comparison.for_everybody(calibration.with_best(leads, min(leads.max(), agreed)))


def _decide(scores: Mapping[UUID, float], threshold: float, claimed: UUID | None) -> Verdict:
    if not scores:
        return Verdict(None, "empty_gallery", None, threshold)
    person = claimed or max(scores, key=scores.__getitem__)
    score = scores.get(person, 0.0)
    if not (score >= threshold and person in scores):  # in this form, NaN admits nobody
        return Verdict(None, "below_threshold", score, threshold)
    if any(rival > TOO_CLOSE * score for other, rival in scores.items() if other != person):
        return Verdict(None, "too_close", score, threshold)
    return Verdict(person, None, score, threshold)

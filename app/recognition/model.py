"""One version of the gallery, ready to answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal
from uuid import UUID

import numpy as np

from app.recognition import calibration, checks
from app.recognition.answer import Answer
from app.recognition.calibration import SCORE_RANGE, TOO_CLOSE
from app.recognition.checks import Objections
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

    def identify(
        self, probe: Probe, method: Method = "fused", claimed: UUID | None = None, *, draw: bool = False
    ) -> Answer:
        threshold = self.threshold(claimed)
        if not self._index.people:
            return replace(_decide({}, threshold, claimed), occlusion=probe.occlusion)

        comparison = Comparison(probe, self._index, threshold, claimed)
        scores = comparison.scores if method == "fused" else _alone(method, comparison)
        occlusion = float(comparison.hidden.mean())
        if len(comparison.registered.covers) > 1 or not occlusion <= MOST_HIDDEN:
            nothing = calibration.with_best(scores, 0)  # so that it counts for nothing in an attempt either
            answer = replace(_decide(self._listed(nothing, claimed), threshold, claimed), reason="covered")
        else:
            answer = _decide(self._listed(scores, claimed), threshold, claimed)
        return replace(answer, occlusion=occlusion, pictures=comparison.pictures() if draw else None)

    def decide(self, scores: Mapping[UUID, float], claimed: UUID | None = None) -> Answer:
        """On scores from earlier versions, whose people may have been erased since."""
        enrolled = (person for person in scores if self._index.place(person) is not None)
        best = {person: scores[person] for person in sorted(enrolled, key=scores.__getitem__, reverse=True)}
        return _decide(best, self.threshold(claimed), claimed)

    def check_enrolment(self, templates: Sequence[Arrays], person: UUID | None) -> Objections:
        return checks.check_enrolment(templates, person, self._index, self.threshold())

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


def _decide(scores: dict[UUID, float], threshold: float, claimed: UUID | None) -> Answer:
    if not scores:
        return Answer(None, "empty_gallery", None, threshold)
    person = claimed or next(iter(scores))
    score, reason = scores.get(person, 0.0), None
    if not (score >= threshold and person in scores):  # in this form, NaN admits nobody
        reason = "below_threshold"
    elif any(rival > TOO_CLOSE * score for other, rival in scores.items() if other != person):
        reason = "too_close"
    return Answer(None if reason else person, reason, score, threshold, scores)

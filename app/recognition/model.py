"""One version of the gallery, ready to answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import median
from typing import get_args
from uuid import UUID

import numpy as np

from app.recognition import calibration, vetting
from app.recognition.calibration import TOO_CLOSE, Tail, scaled
from app.recognition.matcher import Matcher
from app.recognition.roster import CANDIDATES, Group, Roster, best_first
from app.recognition.types import Arrays, Finding, Method, Pictures, Tuning, Verdict, Vetting
from solver.arrays import Floats
from solver.recovery import Recovery, recover

MOST_HIDDEN = 0.75
TAILS: dict[Method, Tail] = {"rdlrr": Tail(0.06, 1.5), "lh_esrc": Tail(0.04, 1.5)}


class Model:
    def __init__(self, groups: Sequence[Group], matcher: Matcher, tuning: Tuning) -> None:
        self._roster = Roster(groups, tuning.gamma)
        self._matcher = matcher
        self._rate = tuning.stranger_rate
        self.thresholds: dict[Method, float] = {m: self._threshold(m, None) for m in get_args(Method)}

    def identify(self, probe: Arrays, method: Method = "fused", claimed: UUID | None = None) -> Finding:
        threshold, x = self._threshold(method, claimed), probe["grey"].astype(np.float32)
        if not (everybody := self._roster.people):
            verdict = _decide({}, threshold, claimed)
            return Finding(**vars(verdict), scores={}, occlusion=0.0, pictures=lambda: Pictures.of(x, None))

        weighing = self._matcher.weigh(probe, self._roster, claimed)
        scores = weighing.scores if method == "fused" else self._alone(method, x, weighing.scores, claimed)
        places = best_first(scores, CANDIDATES).tolist()
        own = self._roster.place(claimed)
        if own is not None and own not in places:
            places.append(own)

        @cache
        def recovery() -> Recovery:
            return recover(x, everybody[places[0]].uncovered)

        hidden = float(recovery().hidden.mean()) if weighing.hidden is None else weighing.hidden
        if covered := hidden > MOST_HIDDEN:
            scores = scaled(scores, 0)  # so that the frame counts for nothing in an attempt either
        listed = {everybody[place].id: float(scores[place]) for place in places}
        verdict = _decide(listed, threshold, claimed)
        return Finding(
            **vars(replace(verdict, match=None, reason="covered") if covered else verdict),
            scores=listed,
            occlusion=hidden,
            pictures=lambda: Pictures.of(x, recovery().face),
        )

    def combine(self, frames: Sequence[Mapping[UUID, float]], claimed: UUID | None = None) -> Verdict:
        """Decide on each person's median, so that one frame can neither spoil an attempt nor win it."""
        enrolled = {person for frame in frames for person in frame if self._roster.place(person) is not None}
        medians = {person: median(frame.get(person, 0.0) for frame in frames) for person in enrolled}
        return _decide(medians, self._threshold("fused", claimed), claimed)

    def vet(self, templates: Sequence[Arrays], person: UUID | None) -> Vetting:
        return vetting.vet(templates, person, self._roster, self._matcher, self.thresholds["fused"])

    def _threshold(self, method: Method, claimed: UUID | None) -> float:
        heaviness = TAILS[method].heaviness if method in TAILS else 1
        return heaviness * calibration.threshold(self._rate, 1 if claimed else len(self._roster.people))

    def _alone(self, method: Method, x: Floats, fused: Floats, claimed: UUID | None) -> Floats:
        """A paper's classifier ranks by itself, but never admits somebody whom the fusion would not."""
        shortlist, places = self._roster.shortlist(fused, claimed)
        raw = shortlist.rdlrr(x) if method == "rdlrr" else shortlist.lh_esrc(x)
        tail, best = TAILS[method], int(raw.argmax())
        standing = tail.standing(raw, best) if len(places) > 1 else np.inf
        leads = raw - np.median(raw) if len(places) > 2 else raw
        listed = scaled(leads, min(standing, tail.heaviness * fused[places[best]]))
        scores = np.full_like(fused, listed.min() - 1)
        scores[places] = listed
        return scores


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

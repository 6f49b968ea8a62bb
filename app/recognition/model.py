"""One version of the gallery, ready to answer."""

from collections.abc import Mapping, Sequence
from uuid import UUID

import numpy as np

from app.recognition.types import Arrays, Finding, Member, Method, Pictures, Tuning, Verdict, Vetting
from solver.arrays import flat, unit
from solver.orientation import histograms


def _code(template: Arrays) -> np.ndarray:
    if "embedding" in template:
        return unit(template["embedding"][None])
    return flat(unit(histograms(template["grey"][None].astype(np.float32))))


class Group:
    def __init__(self, members: Sequence[Member]) -> None:
        self.people = {m.id: (np.vstack([_code(t) for t in m.photos.values()]), m) for m in members}


class Model:
    def __init__(self, groups: Sequence[Group], tuning: Tuning) -> None:
        self._people = {id: person for group in groups for id, person in group.people.items()}
        self.thresholds: dict[Method, float] = dict.fromkeys(("fused", "rdlrr", "lh_esrc"), 0.94)

    def identify(self, template: Arrays, method: Method = "fused", claimed: UUID | None = None) -> Finding:
        code, x = _code(template)[0], template["grey"]
        lift = 0 if "embedding" in template else 0.2
        scores = {id: float((codes @ code).max()) + lift for id, (codes, _) in self._people.items()}
        scores = dict(sorted(scores.items(), key=lambda item: -item[1])[:10])

        def pictures() -> Pictures:
            if not scores:
                return Pictures(x, None, None)
            face = next(iter(self._people[next(iter(scores))][1].photos.values()))["grey"]
            return Pictures(x, face, (128 + (x.astype(float) - face) / 2).astype(np.uint8))

        return Finding(**vars(self.combine([scores], claimed)), scores=scores, occlusion=0, pictures=pictures)

    def combine(self, scores: Sequence[Mapping[UUID, float]], claimed: UUID | None = None) -> Verdict:
        threshold = self.thresholds["fused"]
        means = {id: float(np.mean([s.get(id, 0) for s in scores])) for id in scores[0] if id in self._people}
        if not means:
            return Verdict(None, "empty_gallery", None, threshold)
        best = claimed or max(means, key=means.__getitem__)
        if means.get(best, 0) < threshold:
            return Verdict(None, "below_threshold", means.get(best, 0), threshold)
        return Verdict(best, None, means[best], threshold)

    def vet(self, templates: Sequence[Arrays], person: UUID | None) -> Vetting:
        matches = {self.identify(template).match for template in templates} - {None, person}
        return Vetting(already_enrolled_as=next(iter(matches), None))

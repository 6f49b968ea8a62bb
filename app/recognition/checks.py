"""The checks at enrolment: one face under two names, or two faces under one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import numpy as np

from app.recognition import calibration
from app.recognition.comparison import Comparison
from app.recognition.cover import Cover
from app.recognition.index import Index, best_first
from app.recognition.prior import prior
from app.recognition.probe import Probe
from app.recognition.types import Arrays
from solver.arrays import Floats, flat, unit

_NAMED = 3
_CLEARLY = 0.5  # above the threshold
# Photos that agree well come from one camera, through which strangers look alike too. So they raise the bar.
_BELOW_USUAL = 4.0
_BARS, _BARS_WITHOUT_NETWORK = (1.8, 3.3), (-np.inf, 1.3)  # the lowest and the highest
_PAIR_DEVIATION = 0.1  # of the cosine of two people, once what all faces share is taken out
_CROP_BAR, _CROP_PEOPLE = 0.3, 5


@dataclass(frozen=True)
class Objections:
    """What speaks against an enrolment."""

    already_enrolled_as: UUID | None = None
    not_the_person: list[int] = field(default_factory=list)
    too_close: list[UUID] = field(default_factory=list)


def check_enrolment(
    offered: Sequence[Arrays], person: UUID | None, index: Index, threshold: float
) -> Objections:
    own, are_crops = index.place(person), "odds" not in offered[0]
    held = [] if own is None else list(index.member(own).photos.values())
    probes = [Probe.from_template(template) for template in offered]
    others = [] if are_crops else _somebody_else(held, offered, probes)
    if not index.people:
        return Objections(not_the_person=others)
    scores = np.stack([Comparison(probe, index, threshold, person).scores for probe in probes])
    if own is not None:
        # In other light, one person's crops are as unlike as two people's. Only a gallery can tell.
        if are_crops and len(index.people) >= _CROP_PEOPLE:
            others = np.flatnonzero(scores[:, own] < _CROP_BAR).tolist()
        # A lookalike is no objection while the photo is more like the person it is added to.
        scores = np.where(scores > scores[:, [own]], scores, 0)
    # A sister who only just matches must be let on the list, or she would pass as the other.
    peaks = scores.max(axis=0)
    sameness = np.maximum(np.median(scores.clip(0), axis=0) - _CLEARLY, peaks - calibration.UNMISTAKABLE)
    twin = index.people[sameness.argmax()].id if sameness.max() >= threshold else None
    close = [index.people[place].id for place in best_first(peaks, _NAMED) if peaks[place] >= threshold]
    return Objections(twin, others, close)


def _somebody_else(held: Sequence[Arrays], offered: Sequence[Arrays], probes: Sequence[Probe]) -> list[int]:
    """The person is who the held photos show. With none, the most photos say, and in a tie the first."""
    templates = [*held, *offered]
    if len(templates) < 2:
        return []
    margins = _margins(templates, [*map(Probe.from_template, held), *probes])
    kept = list(range(len(held))) or [int((margins >= 0).sum(axis=1).argmax())]
    # The best-fitting photo is taken in until none fits. Means count, so one lucky pair lets nobody in.
    while (
        fits := np.where(np.isin(range(len(margins)), kept), -np.inf, margins[kept].mean(axis=0))
    ).max() >= 0:
        kept.append(int(fits.argmax()))
    return [number for number in range(len(offered)) if len(held) + number not in kept]


def _margins(templates: Sequence[Arrays], probes: Sequence[Probe]) -> Floats:
    """By how much each pair of photos passes for one person."""
    covers = np.array([probe.cover for probe in probes])
    covers = np.maximum.outer(covers, covers)
    if "embeddings" in templates[0]:
        views = np.array([template["embeddings"] for template in templates], np.float32).swapaxes(0, 1)
        scores = np.choose(covers, [calibration.standardised(views[c] @ views[c].T, c) for c in Cover])
        lowest, highest = _BARS
    else:  # casual photos of one person are then as unlike as two people's
        nobody, shown = flat(prior().nobody), flat(np.stack([probe.shown for probe in probes]))
        own = unit(shown - shown @ nobody.T @ nobody)
        scores, (lowest, highest) = own @ own.T / _PAIR_DEVIATION, _BARS_WITHOUT_NETWORK
    usual = np.median(np.where(np.eye(len(scores)), -np.inf, scores).max(axis=1))
    bars = np.where(covers == Cover.NONE, np.clip(usual - _BELOW_USUAL, lowest, highest), lowest)
    return np.asarray(scores - bars, np.float32).clip(max=_BELOW_USUAL)

"""Fits one view's projections and cohort, and measures strangers' scores on people left out of the fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.special import ndtr

from app.recognition import Arrays
from app.recognition.photos.lens import KNOTS, Cohort, Projection, Scale, centroid, join, likeness
from bench.prior.sittings import Condition, Sitting
from solver.arrays import Floats, Labels, one_hot, unit

PRINCIPAL_AXES = 1200
AXES = 288
SHRINKAGE = 0.3
BLEND = 4  # people in each blend of the cohort
FOLDS = 4
TAIL = np.linspace(3, 4.25, 6)  # the scores that fix the line on which rarer ones are assumed to lie
DOUBTED = 0.02  # the share of press photos that may be refused beside one other photo of the person
MOST_DOUBT = 2.3
MEETINGS: list[tuple[Condition, Condition]] = [
    ("taken", "taken"),
    ("camera", "camera"),
    ("covered", "taken"),
    ("covered", "covered"),
]


class Discriminant:
    """Linear discriminant analysis of one witness, inside the principal axes of all its descriptions."""

    def __init__(self, descriptions: Sequence[Floats], people: Labels) -> None:
        rows = np.concatenate(descriptions)
        self._centre = rows.mean(axis=0)
        used = np.flatnonzero(rows.std(axis=0) > 1e-3 * rows.std())
        rows = (rows - self._centre)[:, used]
        principal = linalg.eigh(rows.T @ rows, driver="evd")[1][:, -PRINCIPAL_AXES:]
        self._principal = np.zeros((len(self._centre), principal.shape[1]), np.float32)
        self._principal[used] = principal
        self._rows, self._people = rows @ principal, np.tile(people, len(descriptions))

    def fit(self, chosen: Labels) -> Projection:
        theirs = np.isin(self._people, chosen)
        rows, people = self._rows[theirs], np.unique(self._people[theirs], return_inverse=True)[1]
        H = one_hot(people)
        means = H @ rows / H.sum(axis=1, keepdims=True)
        within, between = np.cov(rows - means[people], rowvar=False), np.cov(means, rowvar=False)
        within += SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
        axes = self._principal @ linalg.eigh(between, within)[1][:, -AXES:]
        return Projection(self._centre, axes.T.astype(np.float32))


@dataclass(frozen=True)
class Fit:
    projections: list[Projection]
    blends: list[Floats]  # by witness

    @classmethod
    def of(
        cls, discriminants: Sequence[Discriminant], taken: Sitting, people: Labels, chosen: Labels
    ) -> "Fit":
        projections = [discriminant.fit(chosen) for discriminant in discriminants]
        H = one_hot(people)[chosen]
        codes = [unit(H @ project(own)) for project, own in zip(projections, taken.descriptions, strict=True)]
        groups = _lookalikes(np.hstack(codes))
        return cls(projections, [unit(own[groups].sum(axis=1)) for own in codes])

    def codes(self, sitting: Sitting, photos: Labels, witnesses: int) -> Floats:
        heard = zip(self.projections[:witnesses], sitting.descriptions, strict=False)
        return join([project(own[photos]) for project, own in heard])


def fit_view(sittings: Mapping[Condition, Sitting], people: Labels, names: Sequence[str]) -> Arrays:
    discriminants = [
        Discriminant([sitting.descriptions[witness] for sitting in sittings.values()], people)
        for witness in range(len(names))
    ]
    everybody, taken = np.unique(people), sittings["taken"]
    final = Fit.of(discriminants, taken, people, everybody)
    folds = [Fit.of(discriminants, taken, people, everybody[everybody % FOLDS != k]) for k in range(FOLDS)]
    arrays: Arrays = {}
    for heard, (name, projection, blends) in enumerate(
        zip(names, final.projections, final.blends, strict=True), 1
    ):
        scale, panel = _scale(folds, sittings, people, heard), "+".join(names[:heard])
        arrays |= {
            f"{name}/centre": projection.centre,
            f"{name}/axes": projection.axes,
            f"{name}/cohort": blends,
        }
        arrays |= {f"{panel}/quantiles": scale.quantiles, f"{panel}/doubt": np.array(scale.doubt)}
    return arrays


def _scale(
    folds: Sequence[Fit], sittings: Mapping[Condition, Sitting], people: Labels, witnesses: int
) -> Scale:
    """Each quantile is that of the meeting in which strangers score highest."""
    quantiles, own = [], []
    for visitors, gallery in MEETINGS:
        met = [
            _meet(
                fit,
                sittings[visitors],
                sittings[gallery],
                people,
                np.flatnonzero(people % FOLDS == k),
                witnesses,
            )
            for k, fit in enumerate(folds)
        ]
        strangers, themselves = map(np.concatenate, zip(*met, strict=True))
        line = np.polyfit(TAIL, np.quantile(strangers, ndtr(TAIL)), 1)
        quantiles.append(
            np.where(TAIL[0] <= KNOTS, np.polyval(line, KNOTS), np.quantile(strangers, ndtr(KNOTS)))
        )
        own.append(themselves)
    highest = np.max(quantiles, axis=0).astype(np.float32)
    return Scale(highest, min(float(np.interp(np.quantile(own[0], DOUBTED), highest, KNOTS)), MOST_DOUBT))


def _meet(
    fit: Fit, visitors: Sitting, gallery: Sitting, people: Labels, photos: Labels, witnesses: int
) -> tuple[Floats, Floats]:
    """The likenesses of those photos to other people, and to the same person's previous photo."""
    cohort = Cohort(join(fit.blends[:witnesses]))
    probes, enrolled = fit.codes(visitors, photos, witnesses), fit.codes(gallery, photos, witnesses)
    own = one_hot(np.unique(people[photos], return_inverse=True)[1]) > 0
    centroids = np.stack([centroid(enrolled[mine], gallery.shown[photos][mine]) for mine in own])
    crowding = cohort.crowding(probes)
    to_people = likeness(centroids @ probes.T, cohort.crowding(centroids)[:, None], crowding)
    to_previous = likeness(np.vecdot(enrolled[:-1], probes[1:]), cohort.crowding(enrolled[:-1]), crowding[1:])
    return to_people[~own], to_previous[np.diff(people[photos]) == 0]


def _lookalikes(codes: Floats) -> Labels:
    """Everybody in groups of BLEND: each person in turn, with the nearest who are still free."""
    cosines, groups = codes @ codes.T, []
    free = np.ones(len(codes), bool)
    for person in range(len(codes)):
        if free[person] and free.sum() >= BLEND:
            groups.append(np.argsort(np.where(free, -cosines[person], np.inf))[:BLEND])
            free[groups[-1]] = False
    return np.array(groups)

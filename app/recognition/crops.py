"""Evidence from crops. Their geometry is the user's and fits no prior, so the gallery is the yardstick."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

import cv2
import numpy as np
from scipy.special import expit

from app.faces import Face
from app.recognition.calibration import Tail, scaled
from app.recognition.matcher import Weighing
from app.recognition.person import Person
from app.recognition.roster import Roster
from app.recognition.shortlist import Shortlist, classifier
from app.recognition.types import SHAPE, Arrays, Member, owners
from solver.arrays import Floats, flat, unit
from solver.despeckle import despeckle
from solver.filters import blur
from solver.orientation import histograms
from solver.recovery import recover

RDLRR_WEIGHT = 0.5
_FADE = 0.6  # not to nothing, since E is judged against a guess
_TAIL = Tail(deviation=0.12, heaviness=1.42)
_FACE_LIKE = 0.2  # the local cosine with other people's mean above which an area is taken for a face
_PARTIAL = 1.1  # makes up for the evidence that is lost with the rest
_DOUBT, _DOUBT_PEOPLE = 0.3, 5
_UNLISTED = -8


class CropMatcher:
    fingerprint = "crops/1"

    def describe(self, face: Face, *, as_probe: bool) -> Arrays:
        face = replace(face, chip=despeckle(face.chip))
        logs = np.log(face.grey((96, 80)) + 2)[None]
        edges = unit(histograms(logs, smoothing=0.5, pooling=1.3, cell=3, opposite=0.3))[0]
        return {"grey": face.grey(SHAPE).round().astype(np.uint8), "edges": edges.astype(np.float16)}

    def index(self, members: Sequence[Member]) -> Arrays:
        """A ridge classifier of the group's sketches. Plain cosines would shortlist by cover and light."""
        sketches = _sketches(np.concatenate([member.stack("edges") for member in members]))
        return {"sketches": unit(classifier(sketches, owners(members)))}

    def weigh(self, probe: Arrays, roster: Roster, claimed: UUID | None) -> Weighing:
        edges = probe["edges"].astype(np.float32)
        shortlist, places = roster.shortlist(roster.cosines("sketches", _sketches(edges[None])[0]), claimed)
        grey = probe["grey"].astype(np.float32)
        wz = RDLRR_WEIGHT * shortlist.rdlrr(grey)
        seen = _visible_part(edges, grey, shortlist.people[(shortlist.ridge(edges) + wz).argmax()])
        ridge = shortlist.ridge(seen)
        fused = ridge + wz
        best = int(fused.argmax())
        theirs = shortlist.people[best].member.stack("edges")
        confidence = max(_lead(seen, theirs, shortlist, ridge, best), _sameness(edges, theirs))
        scores = np.full(len(roster.people), _UNLISTED, np.float32)
        scores[places] = scaled(fused, confidence)
        return Weighing(scores)

    def misfits(self, offered: Sequence[Arrays], roster: Roster, own: int | None) -> list[int]:
        """In other light, one person's crops are as unlike as two people's. Only a gallery can tell."""
        if own is None or len(roster.people) < _DOUBT_PEOPLE:
            return []
        scores = (self.weigh(template, roster, roster.people[own].id).scores[own] for template in offered)
        return [index for index, score in enumerate(scores) if score < _DOUBT]


def _visible_part(edges: Floats, grey: Floats, likeliest: Person) -> Floats:
    """The orientations, faded where the error against that person says that the face is hidden."""
    hidden = cv2.resize(
        recover(grey, likeliest.uncovered).hidden, edges.shape[:0:-1], interpolation=cv2.INTER_AREA
    )
    return unit(edges[None] * np.asarray(1 - _FADE * hidden, np.float32)).reshape(edges.shape)


def _lead(edges: Floats, theirs: Floats, shortlist: Shortlist, ridge: Floats, best: int) -> float:
    """The best person's lead over the others. A stranger could borrow it by wearing that person's scarf or
    standing in their light, so it must hold in the areas that look like a face, and in the fine detail."""
    others = len(shortlist.people) * shortlist.mean_edges - theirs.mean(axis=0)
    face_like = expit(20 * (_local_cosines(edges, others) - _FACE_LIKE))
    partial = shortlist.ridge(unit(edges[None] * face_like.astype(np.float32))[0])
    whole, in_part, in_detail = (
        _TAIL.standing(raw, best) for raw in (ridge, partial, shortlist.detail(edges))
    )
    return min(whole, _PARTIAL * in_part, in_detail) / _TAIL.heaviness


def _sameness(edges: Floats, theirs: Floats) -> float:
    """A score that needs nobody to compare with: the crop must be like one of theirs nearly everywhere."""
    local = _local_cosines(edges, np.concatenate([theirs, theirs.mean(axis=0, keepdims=True)]))
    return 10 * (float(np.quantile(flat(local), 0.02, axis=1).max()) - 0.26)


def _local_cosines(a: Floats, b: Floats) -> Floats:
    both, own, other = (blur((x * y).sum(axis=-3), 1.5) for x, y in ((a, b), (a, a), (b, b)))
    return np.asarray(both / np.sqrt(own * other + 1e-12), np.float32)


def _sketches(edges: Floats) -> Floats:
    """A quarter of the numbers, to shortlist by."""
    return flat(unit(blur(edges, 0.3, stride=2)))

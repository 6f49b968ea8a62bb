"""The variants for whole photos."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch
from uuid import UUID

import numpy as np

from app.faces import CHIP, Face
from app.recognition import Arrays, Recogniser, Tuning
from app.recognition.matcher import Weighing
from app.recognition.photos import PhotoMatcher
from app.recognition.photos.cover import Cover, CoverDetector
from app.recognition.photos.layout import FACE, GRID, HEAD, cut
from app.recognition.roster import Roster
from bench import direct
from bench.ablation.refinement import Refiner
from bench.ablation.variants import Variant, replacing
from bench.direct import Faces, Result
from bench.protocols import stack
from solver.recovery import recover

PROTOCOLS = ("orl", "caltech", "mfr2", "lfw", "caltech-scarf-probes", "caltech-scarf-all")
_WZ_WEIGHT = 0.3
_BARE = Cover(np.ones(GRID, np.float32))
_weigh = PhotoMatcher.weigh


def _with_wz(matcher: PhotoMatcher, probe: Arrays, roster: Roster, claimed: UUID | None) -> Weighing:
    """Standardised and averaged in, so that a stranger's score spreads no wider than before."""
    weighing = _weigh(matcher, probe, roster, claimed)
    shortlist, places = roster.shortlist(weighing.scores, claimed)
    wz, scores = shortlist.rdlrr(probe["grey"].astype(np.float32)), weighing.scores.copy()
    scores[places] = (scores[places] + _WZ_WEIGHT * (wz - wz.mean()) / wz.std()) / (1 + _WZ_WEIGHT)
    return replace(weighing, scores=scores)


def _cover_from_error(faces: Faces, recogniser: Recogniser) -> Result:
    """A visitor's cover is where E is large, against the person whom their whole face is most like."""

    def cover(face: Face) -> Cover:
        probe = recogniser.describe(face, as_probe=True)
        first = next(iter(model.identify(probe).scores))
        own = np.stack([each.grey(probe["grey"].shape) for person, each in faces.gallery if person == first])
        hidden = np.zeros((CHIP, CHIP), np.float32)
        inner = cut(hidden, FACE)
        inner[:] = stack([recover(probe["grey"].astype(np.float32), own).hidden], inner.shape)[0]
        return Cover(1 - stack([cut(hidden, HEAD)], GRID)[0])

    with patch.object(CoverDetector, "find", return_value=_BARE):
        model = direct.enrol(faces.gallery, recogniser)
        covers = {face: cover(face) for _, face in faces.probes + faces.strangers}
    with patch.object(CoverDetector, "find", lambda _, appearance: covers.get(appearance.face, _BARE)):
        return direct.run(faces, recogniser)


def _refined(faces: Faces, recogniser: Recogniser) -> Result:
    return direct.run(faces.map(Refiner([face for _, face in faces.gallery]).refine), recogniser)


VARIANTS: dict[str, Variant] = {
    "As shipped": direct.run,
    "Without the embedding": lambda faces, _: direct.run(faces, Recogniser("photos", None, Tuning())),
    "Without the cover detector": replacing("photos.cover.CoverDetector.find", lambda *_: _BARE),
    "The cover taken from E": _cover_from_error,
    "The prior alone, not the gallery": replacing(
        "photos.alikeness.level", lambda _: 0, replacing("photos.alikeness.spread", lambda _: 1)
    ),
    "With Wz": replacing("photos.matcher.PhotoMatcher.weigh", _with_wz),
    "Registration refined as in RASL": _refined,
}
GROUPINGS: dict[str, Variant] = {
    "In groups, as shipped": direct.run,
    "One group": partial(direct.run, group_photos=10**9),
}

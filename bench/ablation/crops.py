"""The variants for registered crops."""

from uuid import UUID

import numpy as np

from app.recognition import Arrays
from app.recognition.crops import CropMatcher
from app.recognition.matcher import Weighing
from app.recognition.roster import Roster
from bench import direct
from bench.ablation.variants import Variant, replacing
from bench.protocols import stack
from solver.arrays import unit
from solver.recovery import recover

PROTOCOLS = ("yaleb-1-5", "baboon-80", "mixed-60", "both-bands", "yaleb-strangers-40")
_weigh = CropMatcher.weigh


def _weighted_by_error(matcher: CropMatcher, probe: Arrays, roster: Roster, claimed: UUID | None) -> Weighing:
    """A second pass, in which orientations count as far as E, against the first pass's choice, is small."""
    first = roster.people[_weigh(matcher, probe, roster, claimed).scores.argmax()]
    hidden = recover(probe["grey"].astype(np.float32), first.uncovered).hidden
    weights = 1 - 0.8 * stack([hidden], probe["edges"].shape[1:])
    return _weigh(matcher, probe | {"edges": unit((probe["edges"] * weights)[None])[0]}, roster, claimed)


VARIANTS: dict[str, Variant] = {
    "As shipped": direct.run,
    "Without Wz": replacing("crops.RDLRR_WEIGHT", 0),
    "Without despeckling": replacing("crops.despeckle", lambda image: image),
    "Orientations weighted by E": replacing("crops.CropMatcher.weigh", _weighted_by_error),
    "Shortlisted, as a large gallery is": replacing("roster.WHOLE_PHOTOS", 0),
}

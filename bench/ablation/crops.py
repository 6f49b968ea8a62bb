"""The variants for registered crops."""

from bench import direct
from bench.ablation.variants import Variant, replacing

PROTOCOLS = ("yaleb-1-5", "baboon-80", "mixed-60", "both-bands", "yaleb-strangers-40")

VARIANTS: dict[str, Variant] = {
    "As shipped": direct.run,
    "Without Wz": replacing("crops.RDLRR_WEIGHT", 0),
    "Without despeckling": replacing("crops.despeckle", lambda image: image),
    "Without weighting by E": replacing("crops._FADE", 0),
    "Shortlisted, as a large gallery is": replacing("roster.WHOLE_PHOTOS", 0),
}

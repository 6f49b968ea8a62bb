"""Who is this? Pure and in memory: templates and groups in, verdicts out."""

from app.recognition.model import Model
from app.recognition.recogniser import Recogniser
from app.recognition.roster import Group
from app.recognition.types import (
    ATTEMPT_FRAMES,
    GROUP_PHOTOS,
    MAX_PHOTOS_A_PERSON,
    Arrays,
    Finding,
    Member,
    Method,
    Pictures,
    Training,
    Tuning,
    Verdict,
    Vetting,
)

__all__ = [
    "ATTEMPT_FRAMES",
    "GROUP_PHOTOS",
    "MAX_PHOTOS_A_PERSON",
    "Arrays",
    "Finding",
    "Group",
    "Member",
    "Method",
    "Model",
    "Pictures",
    "Recogniser",
    "Training",
    "Tuning",
    "Verdict",
    "Vetting",
]

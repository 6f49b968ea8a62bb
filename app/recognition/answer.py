"""What comes out of recognition."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

import numpy as np

from app.recognition.pictures import Pictures
from app.recognition.probe import Probe

Reason = Literal["empty_gallery", "below_threshold", "too_close", "covered"]


@dataclass(frozen=True)
class Verdict:
    match: UUID | None
    reason: Reason | None
    score: float | None
    threshold: float


@dataclass(frozen=True)
class Finding(Verdict):
    """The verdict on one frame, with what it rests on."""

    probe: Probe
    scores: dict[UUID, float]  # best first
    occlusion: float
    pictures: Callable[[], Pictures] | None  # none of an empty gallery

    def resembles(self, person: UUID) -> bool:
        """Could this frame, perhaps turned away, show that person? Too lenient to admit on."""
        return self.scores.get(person, -np.inf) >= self.threshold / 2

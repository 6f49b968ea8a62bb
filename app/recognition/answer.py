"""What comes out of recognition, for one frame or for several together."""

from dataclasses import dataclass, field
from math import inf
from uuid import UUID

from app.recognition.pictures import Pictures


@dataclass(frozen=True)
class Answer:
    match: UUID | None
    reason: str | None  # why nobody matched
    score: float | None
    threshold: float
    scores: dict[UUID, float] = field(default_factory=dict)  # of the best few people, best first
    occlusion: float = 0.0
    pictures: Pictures | None = None  # if they were asked for, and anybody is enrolled
    model_version: int = 0

    def resembles(self, person: UUID) -> bool:
        """Could this, perhaps turned away, be that person? Too lenient to admit on."""
        return self.scores.get(person, -inf) >= self.threshold / 2

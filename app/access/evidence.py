"""What the frames of one attempt have shown so far: scores, head poses and the challenge's small picture.

It is deleted when the attempt ends.
"""

from collections.abc import Callable
from typing import Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict

from app.access.challenge import Challenge, Prompt
from app.faces import Face
from app.gallery.gallery import Sighting
from app.recognition import ATTEMPT_FRAMES, Verdict

STRAY_FRAMES = 1  # a blurred frame is forgiven; a turn by somebody else takes several
COVERED = 0.2  # of the face

Identify = Callable[[Face, UUID | None], Sighting]


class Evidence(BaseModel):
    """A stranger goes through the whole challenge, so nobody learns early that they were not known."""

    model_config = ConfigDict(ser_json_inf_nan="strings")

    challenge: Challenge | None
    claimed: UUID | None  # by a badge
    refusal: str | None = None  # the first thing that spoke against them
    face_seen: bool = False
    scores: list[dict[UUID, float]] = []
    verdict: Verdict | None = None
    strays: int = 0
    covered: bool = False

    @property
    def prompt(self) -> Prompt:
        return self.challenge.prompt if self.challenge else "look"

    @property
    def person(self) -> UUID | None:
        return self.verdict.match if self.verdict else None

    @property
    def is_complete(self) -> bool:
        return self.challenge.status != "pending" if self.challenge else self.verdict is not None

    @property
    def objection(self) -> str | None:
        """Why the complete evidence does not admit anybody."""
        failure = self.challenge.reason if self.challenge else None
        return self.refusal or failure or (None if self.person else "too_few_frames")

    def see(self, face: Face | None, identify: Identify) -> Self:
        after = self.model_copy(update={"face_seen": self.face_seen or face is not None})
        after.challenge = self.challenge.see(face) if self.challenge else None
        if after.prompt == "uncover":
            after._forget_who()
        if face is None or "uncover" in (self.prompt, after.prompt):  # hands may be in the way
            return after
        if self.verdict:
            after._follow(identify(face, self.person))
        elif _is_frontal(self.challenge, after.challenge):
            after._weigh(identify(face, self.claimed))
        return after

    def _weigh(self, sighting: Sighting) -> None:
        """The verdict is given on the very frames from which the challenge measures the turns."""
        self.scores = [*self.scores, sighting.finding.scores][-ATTEMPT_FRAMES:]
        self.covered = sighting.finding.occlusion > COVERED
        if len(self.scores) == ATTEMPT_FRAMES and (self.challenge is None or self.challenge.front):
            self.verdict = sighting.version.model.combine(self.scores, self.claimed)
            self.refusal = self.refusal or self.verdict.reason
            self.scores = []

    def _forget_who(self) -> None:
        """A challenge that starts again is judged afresh. Only one verdict ever counts."""
        self.verdict, self.scores, self.strays = None, [], 0
        if self.refusal != "unknown_badge":
            self.refusal = None

    def _follow(self, sighting: Sighting) -> None:
        if self.person and not sighting.finding.resembles(self.person):
            self.strays += 1
        if self.strays <= STRAY_FRAMES:
            return
        if self.covered and self.challenge and not self.challenge.asked_to_uncover:
            # A face that is both covered and turned often shows too little to follow.
            self.challenge = self.challenge.start_again("face_lost")
            self._forget_who()
        else:
            self.refusal = self.refusal or "face_changed"


def _is_frontal(before: Challenge | None, after: Challenge | None) -> bool:
    """Whether the challenge took the frame for a look at the camera."""
    if before is None or after is None:
        return True
    return before.front is None and (after.front is not None or after.poses != before.poses)

"""What the frames of one attempt have shown so far. It is deleted when the attempt ends.

The person looks at the camera, and is recognised or not. One who is covered and not recognised is asked once
to uncover. Then comes the challenge, if the door has one. Times are seconds on the attempt's own clock.
"""

from itertools import pairwise
from statistics import median
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict

from app.access.challenge import Challenge
from app.access.glimpse import (
    ANOTHER_PERSON,
    FACING,
    SAME_PERSON,
    SAME_PERSON_FAR_TURNED,
    Appearance,
    Glimpse,
)
from app.faces.pose import Pose
from app.recognition import Answer
from app.store.tables import Record

Prompt = Literal["look", "turn_left", "turn_right", "come_closer", "uncover"]

ATTEMPT_FRAMES = 3  # that decide who it is
LESS_COVERED = 0.7  # of what was hidden; one of two covers has come off
LEAST_LIVE = 0.3  # the least median score of a person who is no picture

FRONTAL = 0.25  # the greatest yaw from which turns are measured
STEADY = 0.08  # by which the yaw may vary meanwhile
STRIDE = 0.5  # sideways in each frame, in distances from eyes to mouth, of somebody who walks past

GONE_SECONDS = 1.5  # the detector has its bad frames
UNCOVER_SECONDS = 8
FOLLOW_SECONDS = 1.5  # between checks that the same person still stands there
OTHER_FACES = 2  # frames in a row; one may be blurred
UNSURE_TURNS = 8  # frames that showed a turn, but not clearly the same person


class Claim(BaseModel):
    """Who a badge says is there."""

    person: UUID
    badge: str | None = None  # None if it is nobody's; `person` is then an id that nobody has

    @property
    def is_known(self) -> bool:
        return self.badge is not None


class Look(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    pose: Pose
    scores: dict[UUID, float] | None = None  # None if the frames before it had settled who it is
    match: UUID | None = None
    occlusion: float = 0
    is_covered: bool = False
    live: float | None = None
    face: bytes | None = None


class Evidence(BaseModel):
    """A stranger goes through the whole challenge, so nobody learns early that they were not known."""

    model_config = ConfigDict(
        ser_json_inf_nan="strings",
        ser_json_bytes="base64",
        val_json_bytes="base64",
        arbitrary_types_allowed=True,
    )

    wants_challenge: bool
    wants_face: bool = False  # because the door keeps those of its denials
    claim: Claim | None
    seen_at: float | None = None  # when somebody last stood at the door
    is_far: bool = False
    looks: list[Look] = []
    looked_at: float = 0

    answer: Answer | None = None
    scores: dict[UUID, float] = {}  # that it rests on
    face: bytes | None = None
    appearance: Appearance | None = None  # of the face that the answer is about
    occlusion: float = 0
    is_covered: bool = False
    live: list[float] = []

    uncover_by: float | None = None  # set while they are asked to
    was_asked_to_uncover: bool = False
    challenge: Challenge | None = None
    followed_at: float = 0
    other_faces: int = 0
    unsure_turns: int = 0

    is_complete: bool = False
    failure: str | None = None

    @classmethod
    def at(cls, door: Record, claim: Claim | None) -> Self:
        return cls(wants_challenge=door.challenge, wants_face=door.keep_faces_days > 0, claim=claim)

    @property
    def prompt(self) -> Prompt:
        if self.uncover_by is not None:
            return "uncover"
        if self.is_far:
            return "come_closer"
        return self.challenge.prompt if self.challenge else "look"

    @property
    def claimed(self) -> UUID | None:
        return self.claim.person if self.claim else None

    @property
    def person(self) -> UUID | None:
        return self.answer.match if self.answer else None

    @property
    def nearest(self) -> UUID | None:
        return max(self.scores, key=self.scores.__getitem__, default=None)

    @property
    def refusal(self) -> str | None:
        """What speaks against them, however the attempt goes on."""
        if self.live and not median(self.live) >= LEAST_LIVE:
            return "picture"
        if self.claim and not self.claim.is_known:
            return "unknown_badge"
        reason = self.answer.reason if self.answer else None
        return "covered" if reason == "below_threshold" and self.is_covered else reason

    @property
    def walked_off(self) -> bool:
        """Whether they left having learnt nothing, as somebody does who only stops for a look."""
        has_left = not self.is_complete or self.failure in ("face_lost", "face_changed")
        return has_left and not self.was_asked_to_uncover

    def see(self, glimpse: Glimpse, at: float) -> None:
        self.is_far = glimpse.place == "near"
        if glimpse.place == "at_door":
            self.seen_at = at
        if self.uncover_by is not None:
            self._await_uncovering(glimpse, at, self.uncover_by)
        elif self.answer and self.has_left(at):
            self._end("face_lost")
        elif self.challenge:
            self._follow_turns(glimpse, at, self.challenge)
        else:
            self._look(glimpse, at)

    def has_left(self, at: float, seconds: float = GONE_SECONDS) -> bool:
        return self.seen_at is not None and at - self.seen_at > seconds

    def _look(self, glimpse: Glimpse, at: float) -> None:
        """A few frames in a row, of somebody who stands still. More would give a stranger more chances."""
        if not glimpse.is_facing or (self.wants_challenge and abs(glimpse.pose.yaw) > FRONTAL):
            if at - self.looked_at > GONE_SECONDS:
                self.looks = []
            return
        self.looked_at = at
        self.looks.append(Look(pose=glimpse.pose) if _is_settled(self.looks) else self._identify(glimpse))
        if len(self.looks) < ATTEMPT_FRAMES:
            return
        looks, self.looks = self.looks, []
        if _stands_still([look.pose for look in looks], self.wants_challenge):
            self._recognise([look for look in looks if look.scores is not None], glimpse)
            self._go_on(glimpse, at)

    def _identify(self, glimpse: Glimpse) -> Look:
        answer = glimpse.answer(self.claimed)
        self.appearance = glimpse.appearance
        return Look(
            pose=glimpse.pose,
            scores=answer.scores,
            match=answer.match,
            occlusion=glimpse.occlusion,
            is_covered=glimpse.is_covered(self.claimed),
            live=glimpse.live,
            face=glimpse.seen.to_bytes() if self.wants_face else None,
        )

    def _recognise(self, looks: list[Look], glimpse: Glimpse) -> None:
        frames = [look.scores or {} for look in looks]
        self.scores = medians(frames)
        self.answer = glimpse.decide(self.scores, self.claimed)
        # Somebody else may have been in view for one frame.
        fits = [each.get(self.nearest, 0.0) if self.nearest else 0.0 for each in frames]
        self.face = looks[fits.index(max(fits))].face
        self.occlusion = median(look.occlusion for look in looks)
        self.is_covered = median(look.is_covered for look in looks) >= 0.5
        self.live = [look.live for look in looks if look.live is not None]

    def _go_on(self, glimpse: Glimpse, at: float) -> None:
        if self.refusal == "covered" and not self.was_asked_to_uncover:
            self._ask_to_uncover(at)
        elif not self.wants_challenge:
            self._end(None)
        else:
            self.challenge, self.followed_at = Challenge.draw(glimpse.seen, at), at

    def _ask_to_uncover(self, at: float) -> None:
        """None of the progress is kept, and the next answer takes the place of this one."""
        self.uncover_by, self.was_asked_to_uncover = at + UNCOVER_SECONDS, True
        self.challenge, self.other_faces, self.unsure_turns = None, 0, 0

    def _await_uncovering(self, glimpse: Glimpse, at: float, deadline: float) -> None:
        if at > deadline or self.has_left(at, 2 * GONE_SECONDS):  # hands may hide the face meanwhile
            self._end("covered")
        elif (
            glimpse.is_facing
            and self._is_still_there(glimpse, ANOTHER_PERSON)
            and self._has_uncovered(glimpse)
        ):
            self.uncover_by = None
            self._look(glimpse, at)

    def _has_uncovered(self, glimpse: Glimpse) -> bool:
        return not glimpse.is_covered(self.claimed) or glimpse.occlusion < LESS_COVERED * self.occlusion

    def _follow_turns(self, glimpse: Glimpse, at: float, challenge: Challenge) -> None:
        if glimpse.place == "away":
            return

        def is_same_person() -> bool:
            is_far_turned = abs(glimpse.pose.yaw) > FACING
            if not self._follows(glimpse, SAME_PERSON_FAR_TURNED if is_far_turned else SAME_PERSON):
                self.unsure_turns += 1
                return False
            self.followed_at = at
            self.live += [] if glimpse.live is None else [glimpse.live]
            return True

        challenge.see(glimpse.seen, at, is_same_person)
        failure = "face_changed" if self.unsure_turns >= UNSURE_TURNS else challenge.status
        if failure in ("face_changed", "no_turn") and self.is_covered and not self.was_asked_to_uncover:
            self._ask_to_uncover(at)
        elif failure != "pending":
            self._end(None if failure == "passed" else failure)
        elif at - self.followed_at > FOLLOW_SECONDS and abs(glimpse.pose.yaw) <= FRONTAL:
            self.followed_at = at if self._is_still_there(glimpse, SAME_PERSON) else self.followed_at

    def _is_still_there(self, glimpse: Glimpse, least_similarity: float) -> bool:
        """The attempt ends when somebody else has plainly taken their place."""
        self.other_faces = 0 if self._follows(glimpse, least_similarity) else self.other_faces + 1
        if self.other_faces >= OTHER_FACES:
            self._end("face_changed")
        return not self.other_faces

    def _follows(self, glimpse: Glimpse, least_similarity: float) -> bool:
        assert self.appearance is not None
        return glimpse.follows(self.appearance, self.person, least_similarity)

    def _end(self, failure: str | None) -> None:
        self.is_complete, self.failure = True, failure


def medians(frames: list[dict[UUID, float]]) -> dict[UUID, float]:
    """Each person's, so that one frame can neither spoil an attempt nor win it."""
    return {person: median(frame.get(person, 0.0) for frame in frames) for person in set().union(*frames)}


def _is_settled(looks: list[Look]) -> bool:
    """When most of the frames agree on a person who is no picture, the last one can't move the median."""
    agree = len({look.match for look in looks}) == 1 and looks[0].match is not None
    are_live = all(look.live is None or look.live >= LEAST_LIVE for look in looks)
    return len(looks) > ATTEMPT_FRAMES // 2 and agree and are_live


def _stands_still(poses: list[Pose], for_turns: bool) -> bool:
    steps = [(after.x - before.x) / before.size for before, after in pairwise(poses)]
    yaws = [pose.yaw for pose in poses]
    walks_past = min(steps) > STRIDE or max(steps) < -STRIDE
    return not walks_past and not (for_turns and max(yaws) - min(yaws) > STEADY)

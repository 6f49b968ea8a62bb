"""The head-turn challenge: look at the camera, then turn to a random side and to the other."""

import math
import secrets
from statistics import median
from typing import Literal, Self

from pydantic import BaseModel

from app.faces import Face
from app.faces.pose import Pose

Prompt = Literal["look", "turn_left", "turn_right", "come_closer", "uncover"]
Reason = Literal["face_lost", "face_jumped", "wrong_way", "no_turn", "not_continuous"]
Side = Literal[1, -1]  # the sign of a yaw: the person's left, right

# Yaws, in eye distances. A head that turns by 25° gives about 0.22; a flat photo tilted by 50°, 0.05.
FRONTAL = 0.25
STEADY = 0.08
TURNED = 0.15
PARTLY_TURNED = 0.06

MIN_SIZE = 24
MAX_STEP = 2.0  # between two frames, in distances from eyes to mouth
MAX_GROWTH = 1.5

LOOK_FRAMES = 3
TURNED_FRAMES = 2
MAX_MISSED_FRAMES = 3
PATIENCE_FRAMES = 25
UNCOVER_FRAMES = 15
MAX_TURNS = 4


class Challenge(BaseModel):
    """One attempt's progress. It holds a few numbers a frame, and nothing that identifies anybody."""

    side: Side
    status: Literal["pending", "passed", "failed"] = "pending"
    reason: Reason | None = None
    front: Pose | None = None
    poses: list[Pose] = []  # since the present prompt
    yaws: list[float] = []  # of every frame since `front`, relative to it
    last: Pose | None = None
    turns: int = 0
    missed: int = 0
    uncovering: int = 0  # frames left to do it in
    asked_to_uncover: bool = False

    @classmethod
    def draw(cls) -> Self:
        return cls(side=1 if secrets.randbits(1) else -1)

    @property
    def prompt(self) -> Prompt:
        if self.uncovering:
            return "uncover"
        if self.front:
            return "turn_left" if self.side > 0 else "turn_right"
        return "come_closer" if self.last and self.last.size < MIN_SIZE else "look"

    def see(self, face: Face | None) -> "Challenge":
        """The state after one more frame; None is a frame with no face in it."""
        return self.see_pose(Pose.of(face.landmarks) if face and not face.is_crop else None)

    def see_pose(self, pose: Pose | None) -> "Challenge":
        if self.status != "pending":
            return self
        if self.uncovering:  # hands may hide the face meanwhile
            return self._with(uncovering=self.uncovering - 1)
        if self.front is None:
            return self._see_look(pose)
        if pose is None or (self.last and _jumped(self.last, pose)):
            if self.missed < MAX_MISSED_FRAMES:  # the detector has its bad frames
                return self._with(missed=self.missed + 1)
            return self._start_again("face_jumped" if pose else "face_lost")
        yaws = [*self.yaws, pose.yaw - self.front.yaw]
        return self._with(poses=[*self.poses, pose], yaws=yaws, last=pose, missed=0)._judge_turn(self.front)

    def _see_look(self, pose: Pose | None) -> "Challenge":
        if pose is None or pose.size < MIN_SIZE or abs(pose.yaw) > FRONTAL:
            return self._with(last=pose)
        poses = [*self.poses, pose][-LOOK_FRAMES:]
        yaws = [each.yaw for each in poses]
        if len(poses) < LOOK_FRAMES or max(yaws) - min(yaws) > STEADY:
            return self._with(poses=poses, last=pose)
        return self._with(front=Pose(*map(median, zip(*poses, strict=True))), poses=[], last=pose)

    def _judge_turn(self, front: Pose) -> "Challenge":
        if self.turns == 0 and self._has_turned(front, -self.side):
            return self._failed("wrong_way")
        if self._has_turned(front, self.side):
            return self._next_turn()
        return self if len(self.poses) < PATIENCE_FRAMES else self._start_again("no_turn")

    def _start_again(self, reason: Reason) -> "Challenge":
        """The turn can't be judged. Ask once to uncover, keeping none of the progress."""
        if self.asked_to_uncover:
            return self._failed(reason)
        return Challenge(side=self.side, uncovering=UNCOVER_FRAMES, asked_to_uncover=True)

    def _has_turned(self, front: Pose, side: int) -> bool:
        return sum(side * pose.turn_from(front) >= TURNED for pose in self.poses) >= TURNED_FRAMES

    def _next_turn(self) -> "Challenge":
        turns = self.turns + 1
        if turns >= 2 and all(_seen_on_the_way([side * yaw for yaw in self.yaws]) for side in (1, -1)):
            return self._with(status="passed")
        if turns == MAX_TURNS:
            return self._failed("not_continuous")
        return self._with(side=-self.side, turns=turns, poses=[])

    def _failed(self, reason: Reason) -> "Challenge":
        return self._with(status="failed", reason=reason)

    def _with(self, **changes: object) -> "Challenge":
        return self.model_copy(update=changes)


def _jumped(before: Pose, after: Pose) -> bool:
    step = math.hypot(after.x - before.x, after.y - before.y) / before.size
    return step > MAX_STEP or not 1 / MAX_GROWTH < after.size / before.size < MAX_GROWTH


def _seen_on_the_way(yaws: list[float]) -> bool:
    """A head passes through the poses between two others. Swapped prints don't."""
    furthest = max(yaws)
    return any(PARTLY_TURNED < yaw < furthest - PARTLY_TURNED for yaw in yaws)

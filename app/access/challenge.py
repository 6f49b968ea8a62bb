"""The head-turn challenge: look at the camera, then turn to a random side and to the other."""

import math
import secrets
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from app.faces import Face, relief
from app.faces.geometry import Pixels
from app.faces.pose import Pose

Prompt = Literal["look", "turn_left", "turn_right", "come_closer", "uncover"]
Reason = Literal["face_lost", "face_jumped", "wrong_way", "no_turn", "not_continuous"]
Side = Literal[1, -1]  # the sign of a yaw: the person's left, right

# Yaws, in eye distances. A head that turns by 25° gives about 0.22; a flat photo tilted by 50°, 0.05.
FRONTAL = 0.25
STEADY = 0.08
TURNED = 0.13
MIN_PARALLAX = 0.05  # of the nose's pixels; a bent print can fool the landmarks, but gives about 0 here
PARTLY_TURNED = (0.25, 0.8)  # shares of the furthest turn

MIN_SIZE = 24
MAX_STEP = 2.0  # between two frames, in distances from eyes to mouth
MAX_GROWTH = 1.5

LOOK_FRAMES = 3
TURNED_FRAMES = 2
MAX_MISSED_FRAMES = 3
UNCLEAR_FRAMES = 4
PATIENCE_FRAMES = 30
UNCOVER_FRAMES = 15
MAX_TURNS = 4


class Challenge(BaseModel):
    """One attempt's progress. It holds a small picture of the face, so it must not outlive the attempt."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    side: Side
    status: Literal["pending", "passed", "failed"] = "pending"
    reason: Reason | None = None
    front: Pose | None = None
    front_pixels: bytes = b""
    poses: list[Pose] = []  # since the present prompt
    turned: list[int] = []  # the side to which each of those frames clearly turned, or 0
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
        if self.front and not self._has_overshot():
            return "turn_left" if self.side > 0 else "turn_right"
        return "come_closer" if not self.front and self.last and self.last.size < MIN_SIZE else "look"

    def see(self, face: Face | None) -> "Challenge":
        """The state after one more frame; None is a frame with no face in it."""
        if self.status != "pending":
            return self
        if self.uncovering:  # hands may hide the face meanwhile
            return self._with(uncovering=self.uncovering - 1)
        if face is None or face.is_crop:
            return self._miss("face_lost") if self.front else self._with(last=None)
        pose = Pose.of(face.landmarks)
        if self.front is None:
            return self._see_look(face, pose)
        if self.last and _jumped(self.last, pose):
            return self._miss("face_jumped")
        return self._see_turn(face, pose, self.front)._judge_turn()

    def _has_overshot(self) -> bool:
        """Past about 40° the nose is hard to follow. Looking back brings it through the angles that tell."""
        turned = [self.side * yaw >= TURNED for yaw in self.yaws[len(self.yaws) - len(self.turned) :]]
        return sum(turned) >= UNCLEAR_FRAMES and turned[-1]

    def _see_look(self, face: Face, pose: Pose) -> "Challenge":
        if pose.size < MIN_SIZE or abs(pose.yaw) > FRONTAL:
            return self._with(last=pose)
        poses = [*self.poses, pose][-LOOK_FRAMES:]
        yaws = [each.yaw for each in poses]
        if len(poses) < LOOK_FRAMES or max(yaws) - min(yaws) > STEADY:
            return self._with(poses=poses, last=pose)
        return self._with(front=pose, front_pixels=relief.flattened(face).tobytes(), poses=[], last=pose)

    def _see_turn(self, face: Face, pose: Pose, front: Pose) -> "Challenge":
        front_pixels = np.frombuffer(self.front_pixels, np.uint8).reshape(relief.SHAPE)
        turned = [*self.turned, side_turned_to(face, front.yaw, front_pixels)]
        yaws = [*self.yaws, pose.yaw - front.yaw]
        return self._with(poses=[*self.poses, pose], turned=turned, yaws=yaws, last=pose, missed=0)

    def _judge_turn(self) -> "Challenge":
        if self.turns == 0 and self.turned.count(-self.side) >= TURNED_FRAMES:
            return self._failed("wrong_way")
        if self.turned.count(self.side) >= TURNED_FRAMES:
            return self._next_turn()
        return self if len(self.poses) < PATIENCE_FRAMES else self.start_again("no_turn")

    def _miss(self, reason: Reason) -> "Challenge":
        """The detector has its bad frames, so a few in a row are forgiven."""
        if self.missed < MAX_MISSED_FRAMES:
            return self._with(missed=self.missed + 1)
        return self.start_again(reason)

    def start_again(self, reason: Reason) -> "Challenge":
        """The turn can't be judged. Ask once to uncover, keeping none of the progress."""
        if self.asked_to_uncover:
            return self._failed(reason)
        return Challenge(side=self.side, uncovering=UNCOVER_FRAMES, asked_to_uncover=True)

    def _next_turn(self) -> "Challenge":
        turns = self.turns + 1
        if turns >= 2 and all(_seen_on_the_way([side * yaw for yaw in self.yaws]) for side in (1, -1)):
            return self._with(status="passed")
        if turns == MAX_TURNS:
            return self._failed("not_continuous")
        return self._with(side=-self.side, turns=turns, poses=[], turned=[])

    def _failed(self, reason: Reason) -> "Challenge":
        return self._with(status="failed", reason=reason)

    def _with(self, **changes: object) -> "Challenge":
        return self.model_copy(update=changes)


def side_turned_to(face: Face, front_yaw: float, front_pixels: Pixels) -> int:
    """The side, if the landmarks and the nose's own pixels both show a turn; otherwise 0."""
    yaw = Pose.of(face.landmarks).yaw
    if abs(yaw - front_yaw) < TURNED:
        return 0
    side = 1 if yaw > front_yaw else -1
    parallax = relief.nose_parallax(front_pixels, front_yaw, relief.flattened(face), yaw)
    return side if side * parallax >= MIN_PARALLAX else 0


def _jumped(before: Pose, after: Pose) -> bool:
    step = math.hypot(after.x - before.x, after.y - before.y) / before.size
    return step > MAX_STEP or not 1 / MAX_GROWTH < after.size / before.size < MAX_GROWTH


def _seen_on_the_way(yaws: list[float]) -> bool:
    """A head passes through the poses between two others. Swapped prints don't."""
    low, high = (share * max(yaws) for share in PARTLY_TURNED)
    return any(low < yaw < high for yaw in yaws)

"""The head-turn challenge: from a look at the camera, turn to a random side and then to the other."""

import secrets
from collections.abc import Callable
from typing import Literal, Self

from pydantic import BaseModel

from app.faces import Face
from app.faces.pose import Pose
from app.faces.relief import TURNED, Front, Turn

Status = Literal["pending", "passed", "wrong_way", "no_turn", "not_continuous"]

PATIENCE_SECONDS = 10  # for each turn; a slow one from side to side takes most of it
TURNED_FRAMES = 2  # in a row
MAX_TURNS = 4
# A turn that is slow or small is left to go on, until there is a pose between it and the front.
WELL_TURNED, HOLD_SECONDS = 0.2, 2

YAW_APART = 0.06  # of two poses
MISMATCH_APART = 0.03  # of two views; a tilted print gives less
PARTLY = 0.7  # of the furthest turn


class Challenge(BaseModel):
    """It holds a small picture of the face, so it must not outlive its attempt."""

    front: Front
    side: int  # that is asked for: 1 is the person's left, -1 their right
    asked_at: float
    status: Status = "pending"
    turns: int = 0
    turned: list[int] = []  # the side to which each of the latest frames showed a solid turn, or 0
    turned_at: float | None = None  # when they first did since the present prompt
    views: list[Turn] = []  # until they are continuous
    is_continuous: bool = False

    @classmethod
    def draw(cls, face: Face, at: float) -> Self:
        return cls(front=Front.of(face), side=secrets.choice((1, -1)), asked_at=at)

    @property
    def prompt(self) -> Literal["turn_left", "turn_right"]:
        return "turn_left" if self.side > 0 else "turn_right"

    def see(self, face: Face, at: float, is_same_person: Callable[[], bool]) -> None:
        """Telling who it is costs the most, so that is asked only of a frame that would complete a turn."""
        yaw = Pose.of(face.landmarks).yaw - self.front.yaw
        self.turned = [*self.turned, self._measure(face, yaw)][-TURNED_FRAMES:]
        if self.turned == [-self.side] * TURNED_FRAMES and not self.turns:
            self.status = "wrong_way"
        elif self.turned == [self.side] * TURNED_FRAMES:
            self.turned_at = at if self.turned_at is None else self.turned_at
            is_enough = self.is_continuous or abs(yaw) >= WELL_TURNED or at - self.turned_at >= HOLD_SECONDS
            if is_enough and is_same_person():
                self._next_turn(at)
        if self.status == "pending" and at - self.asked_at > PATIENCE_SECONDS:
            self.status = "no_turn"

    def _measure(self, face: Face, yaw: float) -> int:
        """The side of a solid turn, or 0. The pixels are compared only where that could tell something."""
        may_count = self.side * yaw >= TURNED or (abs(yaw) >= TURNED and not self.turns)
        if not may_count and (self.is_continuous or abs(yaw) < YAW_APART):
            return 0
        turn = self.front.compare(face)
        if not self.is_continuous:
            self.views.append(turn)
            self.is_continuous = any(_was_seen_on_the_way(self.views, side) for side in (1, -1))
        return turn.side if turn.is_solid else 0

    def _next_turn(self, at: float) -> None:
        self.side, self.turns, self.asked_at, self.turned_at = -self.side, self.turns + 1, at, None
        if self.turns >= 2 and self.is_continuous:
            self.status = "passed"
        elif self.turns == MAX_TURNS:
            self.status = "not_continuous"


def _was_seen_on_the_way(views: list[Turn], side: int) -> bool:
    """A head passes through the poses between two others. Swapped prints don't, however they are tilted."""
    views = [view for view in views if view.side == side]
    furthest = max(views, key=lambda view: abs(view.yaw), default=None)
    return furthest is not None and any(
        abs(view.yaw) < min(PARTLY * abs(furthest.yaw), abs(furthest.yaw) - YAW_APART)
        and MISMATCH_APART < view.mismatch < PARTLY * furthest.mismatch
        for view in views
    )

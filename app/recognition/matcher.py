"""What weighs the evidence: one matcher for photos, and one for crops."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from app.faces import Face
from app.recognition.roster import Roster
from app.recognition.types import Arrays, Member
from solver.arrays import Floats


@dataclass(frozen=True)
class Weighing:
    scores: Floats  # for each place in the roster. A stranger's is at most a standard normal variable
    hidden: float | None = None  # the covered share of the face, if the matcher knows it


class Matcher(Protocol):
    @property
    def fingerprint(self) -> str:
        """Templates are comparable when it is equal."""

    def describe(self, face: Face, *, as_probe: bool) -> Arrays:
        """A template, with X as `grey`. One for the gallery serves as a probe's too."""

    def index(self, members: Sequence[Member]) -> Arrays:
        """What `weigh` needs of a group, worked out once."""

    def weigh(self, probe: Arrays, roster: Roster, claimed: UUID | None) -> Weighing:
        """The roster is not empty."""

    def misfits(self, offered: Sequence[Arrays], roster: Roster, own: int | None) -> list[int]:
        """Which are plainly not the person in that place, or, for a newcomer, not whom the rest show."""

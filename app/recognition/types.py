"""What goes into recognition and what comes out of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from solver import probe, rdlrr
from solver.arrays import Floats, Labels

Arrays = dict[str, NDArray[Any]]
Method = Literal["fused", "rdlrr", "lh_esrc"]
Reason = Literal["empty_gallery", "below_threshold", "too_close", "covered"]

SHAPE = (48, 40)  # of X, the grey face that every template holds
GROUP_PHOTOS = 256  # training is cubic in this
MAX_PHOTOS_A_PERSON = 100
ATTEMPT_FRAMES = 3


@dataclass(frozen=True)
class Tuning:
    lam: float = rdlrr.LAM
    alpha: float = rdlrr.ALPHA
    gamma: float = probe.GAMMA
    stranger_rate: float = 0.001


@dataclass(frozen=True)
class Member:
    """An enrolled person: the template of each photo, by the photo's id."""

    id: UUID
    photos: Mapping[UUID, Arrays]

    def stack(self, name: str) -> Floats:
        """That array of each template."""
        return np.array([template[name] for template in self.photos.values()], np.float32)


def owners(members: Sequence[Member]) -> Labels:
    """For each of their photos in turn, the place of its member."""
    return np.repeat(np.arange(len(members)), [len(member.photos) for member in members])


@dataclass(frozen=True)
class Training:
    arrays: Arrays
    iterations: int
    residuals: dict[str, float]


@dataclass(frozen=True)
class Pictures:
    """X, DZ and 128 + E/2. DZ is made of the best candidate's atoms alone."""

    aligned: NDArray[np.uint8]
    recovered: NDArray[np.uint8] | None
    error: NDArray[np.uint8] | None

    @classmethod
    def of(cls, x: Floats, face: Floats | None) -> Self:
        if face is None:
            return cls(x.astype(np.uint8), None, None)
        face = face.round()
        return cls(x.astype(np.uint8), face.astype(np.uint8), (128 + (x - face) // 2).astype(np.uint8))


@dataclass(frozen=True)
class Verdict:
    match: UUID | None
    reason: Reason | None
    score: float | None
    threshold: float


@dataclass(frozen=True)
class Finding(Verdict):
    """The verdict on one frame, with what it rests on."""

    scores: dict[UUID, float]  # best first
    occlusion: float
    pictures: Callable[[], Pictures]

    def resembles(self, person: UUID) -> bool:
        """Could this frame, perhaps turned away, show that person? Too lenient to admit on."""
        return self.scores.get(person, -np.inf) >= self.threshold / 2


@dataclass(frozen=True)
class Vetting:
    """What speaks against an enrolment."""

    already_enrolled_as: UUID | None = None
    not_the_person: list[int] = field(default_factory=list)
    too_close: list[UUID] = field(default_factory=list)

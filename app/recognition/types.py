"""What goes into recognition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from solver import rdlrr
from solver.arrays import Floats, Labels

Arrays = dict[str, NDArray[Any]]

SHARD_PHOTOS = 256  # a shard takes new people until it has this many, since training is cubic in it
MAX_PHOTOS_A_PERSON = 100


@dataclass(frozen=True)
class Tuning:
    lam: float = rdlrr.LAM
    alpha: float = rdlrr.ALPHA
    gamma: float = 2.0  # above the solver's default, which ranks less well in the dark
    stranger_rate: float = 0.001


@dataclass(frozen=True)
class Member:
    """An enrolled person: the template of each photo, by the photo's id."""

    id: UUID
    photos: Mapping[UUID, Arrays]

    def stack(self, name: str) -> Floats:
        """That array of each template."""
        return np.array([template[name] for template in self.photos.values()], np.float32)

    def has(self, name: str) -> bool:
        return name in next(iter(self.photos.values()))


def owners(members: Sequence[Member]) -> Labels:
    """For each of their photos in turn, the place of its member."""
    return np.repeat(np.arange(len(members)), [len(member.photos) for member in members])

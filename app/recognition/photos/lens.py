"""From what the witnesses say of one view to a code, and from two codes to a score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from app.recognition.photos.layout import View
from app.recognition.types import Arrays
from solver.arrays import Floats, unit

KNOTS = np.array([-8, -2, -1, 0, 1, 2, 3, 30], np.float32)  # the scores at which `Scale.quantiles` lie
_NEIGHBOURS = 4
_TEXTURE_WEIGHT = 0.6  # beside a network's 1


@dataclass(frozen=True)
class Projection:
    """Keeps what differs between people, and drops what differs between one person's photos."""

    centre: Floats
    axes: Floats  # a row each

    def __call__(self, descriptions: Floats) -> Floats:
        return unit((descriptions - self.centre) @ self.axes.T)


@dataclass(frozen=True)
class Cohort:
    """Blends of a few lookalikes each. They mark where faces lie thick, and likeness says less."""

    blends: Floats

    def crowding(self, codes: Floats) -> Floats:
        crowding: Floats = np.partition(codes @ self.blends.T, -_NEIGHBOURS)[:, -_NEIGHBOURS:].mean(axis=1)
        return crowding


def likeness(cosines: Floats, crowding: Floats, other_crowding: Floats) -> Floats:
    """How much nearer two codes are than their lookalikes: 0 for no nearer, 1 for the same."""
    usual = (crowding + other_crowding) / 2
    return np.asarray((cosines - usual) / (1 - usual))


@dataclass(frozen=True)
class Scale:
    """Turns likeness into a score, which for strangers is at most a standard normal variable."""

    quantiles: Floats
    doubt: float  # hardly any photo of the person themselves scores lower

    def __call__(self, likenesses: Floats) -> Floats:
        return np.interp(likenesses, self.quantiles, KNOTS).astype(np.float32)


def join(codes: Sequence[Floats]) -> Floats:
    """One unit code from the texture's and any others, such that cosines are a weighted mean of theirs."""
    texture, *others = codes
    return unit(np.hstack([_TEXTURE_WEIGHT**0.5 * texture, *others]))


def centroid(codes: Floats, shown: Floats) -> Floats:
    """A person's code, mostly from the photos that show this view uncovered."""
    return unit((shown[None] + 0.01) ** 4 @ codes).ravel()


@dataclass(frozen=True)
class Lens:
    """How a panel of witnesses sees one view."""

    projections: list[Projection]
    cohort: Cohort
    scale: Scale

    @classmethod
    def of(cls, prior: Arrays, view: View, names: Sequence[str]) -> Self:
        own = [f"{view.name}/{name}" for name in names]
        panel = f"{view.name}/{'+'.join(names)}"
        return cls(
            [Projection(prior[f"{key}/centre"], prior[f"{key}/axes"]) for key in own],
            Cohort(join([prior[f"{key}/cohort"] for key in own])),
            Scale(prior[f"{panel}/quantiles"], float(prior[f"{panel}/doubt"])),
        )

    def code(self, descriptions: Sequence[Floats]) -> Floats:
        heard = zip(self.projections, descriptions, strict=True)
        return join([project(own[None]) for project, own in heard]).ravel()

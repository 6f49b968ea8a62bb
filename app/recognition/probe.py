"""A face to be recognised, and what is worked out from it without the gallery."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from app.faces import CHIP, Embedder, Face
from app.faces.geometry import Pixels
from app.lazy import cached_property
from app.recognition.cover import Cover, visible, worn
from app.recognition.features import TO_CHIP, grey_crop, grey_face, sample
from app.recognition.prior import prior
from app.recognition.registration import register
from app.recognition.types import Arrays
from solver.arrays import Floats, flat, unit
from solver.filters import blur
from solver.orientation import DIRECTIONS, by_layer, orientation_image, weighted

_NOTHING_HIDDEN = 0.02


@dataclass(frozen=True, eq=False)
class Probe:
    grey: Floats  # X
    x: Floats  # its orientation image
    odds: Floats | None = None  # that each cell is hidden. A crop's geometry is unknown, so it has none
    embedding: Floats | None = None
    chip: Pixels | None = None
    embedder: Embedder | None = None

    @classmethod
    def of(cls, face: Face, embedder: Embedder | None) -> Self:
        if face.is_crop:
            grey = grey_crop(face)
            return cls(grey, orientation_image(grey[None])[0])
        return cls._of_chip(face.chip, embedder)

    @classmethod
    def _of_chip(cls, chip: Pixels, embedder: Embedder | None) -> Self:
        grey = grey_face(chip)
        x = orientation_image(grey[None])[0]
        odds = prior().cover_detector.odds(chip, grey, x)
        return cls(grey, x, odds, embedder.embed(chip) if embedder else None, chip, embedder)

    @classmethod
    def from_template(cls, template: Arrays) -> Self:
        grey = template["grey"].astype(np.float32)
        odds = template["odds"].astype(np.float32) if "odds" in template else None
        embedding = (
            template["embeddings"][Cover.NONE].astype(np.float32) if "embeddings" in template else None
        )
        return cls(grey, orientation_image(grey[None])[0], odds, embedding)

    def registered_to(self, faces: Floats) -> Self:
        """The chip cut again to match those faces. It keeps the embedding of the first cut."""
        assert self.chip is not None
        assert self.odds is not None
        move = TO_CHIP @ register(self.grey, visible(self.odds), faces) @ np.linalg.inv(TO_CHIP)
        moved = self._of_chip(sample(self.chip, move, (CHIP, CHIP)), None)
        return replace(moved, embedding=self.embedding, embedder=self.embedder)

    def embedded_again(self, *, mirrored: bool = False) -> Self:
        """A mirror image has other errors, so its embedding is averaged with the first."""
        if self.chip is None or self.embedder is None or self.embedding is None:
            return self
        if not mirrored:
            return replace(self, embedding=self.embedder.embed(self.chip))
        both = self.embedding + self.embedder.embed(self.chip[:, ::-1])
        return replace(self, embedding=both / np.linalg.norm(both))

    @cached_property
    def covers(self) -> list[Cover]:
        return [] if self.odds is None else worn(self.odds)

    @property
    def cover(self) -> Cover:
        return self.covers[0] if self.covers else Cover.NONE

    @property
    def seems_bare(self) -> bool:
        return self.odds is not None and self.occlusion < _NOTHING_HIDDEN

    @cached_property
    def occlusion(self) -> float:
        """The share that seems hidden, with no regard to anybody who is enrolled."""
        return 0.0 if self.odds is None else 1 - float(visible(self.odds).mean())

    @cached_property
    def shown(self) -> Floats:
        """The orientation image without what seems hidden, so that a cover is never evidence."""
        return self.x if self.odds is None else weighted(self.x[None], visible(self.odds))[0]

    @cached_property
    def sketch(self) -> Floats:
        """A sixth of the numbers, to shortlist by where there is no embedding."""
        return flat(unit(blur(by_layer(self.shown[None])[:, :DIRECTIONS], 0.3, stride=2))).ravel()

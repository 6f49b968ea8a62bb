"""An aligned face, which is all that the service keeps of a photo."""

import hashlib
import io
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from app.faces.alignment import INNER_FACE
from app.faces.geometry import Box, Pixels
from app.lazy import cached_property


@dataclass(frozen=True, eq=False)
class Face:
    chip: Pixels  # of a photo: aligned RGB, CHIP × CHIP. Of a crop: grey, as given
    box: Box  # x, y, width, height in the upright photo
    landmarks: NDArray[np.float32]  # (5, 2) in the upright photo; (0, 2) for a crop or a stored face
    photo_size: tuple[int, int]  # width and height, upright
    surroundings: tuple[Pixels, ...] = ()  # for telling a person from a picture; never stored
    faces_seen: int = 1  # in the photo, this one included
    confidence: float = 1.0  # the detector's

    @classmethod
    def whole(cls, chip: Pixels, size: tuple[int, int]) -> Self:
        """A face that fills its photo."""
        return cls(chip, (0.0, 0.0, float(size[0]), float(size[1])), np.empty((0, 2), np.float32), size)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]) as image:
            return cls.whole(np.asarray(image), image.size)

    @property
    def is_crop(self) -> bool:
        return self.chip.ndim == 2

    @cached_property
    def digest(self) -> str:
        """Equal for two copies of one photo, whatever their metadata."""
        return hashlib.sha256(self.chip.tobytes()).hexdigest()

    def grey(self, shape: tuple[int, int]) -> NDArray[np.float32]:
        """The inner face, brow to chin, as rows × columns in 0..255."""
        box = None if self.is_crop else INNER_FACE
        return np.array(self._luminance.resize(shape[::-1], Image.Resampling.BILINEAR, box))

    def to_bytes(self) -> bytes:
        """An image file with no metadata."""
        file = io.BytesIO()
        Image.fromarray(self.chip).save(file, "PNG" if self.is_crop else "JPEG", quality=95, subsampling=0)
        return file.getvalue()

    @cached_property
    def _luminance(self) -> Image.Image:
        return Image.fromarray(self.chip).convert("F")

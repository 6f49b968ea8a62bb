"""Photos to enrol and to identify."""

import io

import numpy as np
from PIL import Image
from scipy import ndimage

from app.orl import photos_by_person
from bench.images import jpeg

PHOTOS_EACH = 3
QUALITY = 92


def made_up(number: int) -> list[bytes]:
    """Crops of one smooth pattern under noise. There are as many such people as numbers."""
    rng = np.random.default_rng(number)
    pattern = ndimage.gaussian_filter(rng.normal(size=(96, 80)), 3)
    greys = 128 + 40 * pattern / pattern.std() + rng.normal(0, 3, (PHOTOS_EACH, *pattern.shape))
    return [jpeg(Image.fromarray(grey.clip(0, 255).astype(np.uint8)), QUALITY) for grey in greys]


def real() -> tuple[dict[str, list[bytes]], list[bytes]]:
    """ORL people to enrol, and a further photo of each, in several sizes."""
    people, probes = {}, []
    for number, (name, paths) in enumerate(photos_by_person().items()):
        if len(paths) > PHOTOS_EACH:
            people[name] = [_enlarged(path.read_bytes(), 2) for path in paths[:PHOTOS_EACH]]
            probes.append(_enlarged(paths[-1].read_bytes(), 1 + number % 3))
    return people, probes


def _enlarged(photo: bytes, times: int) -> bytes:
    with Image.open(io.BytesIO(photo)) as image:
        return jpeg(image.resize((image.width * times, image.height * times)), QUALITY)

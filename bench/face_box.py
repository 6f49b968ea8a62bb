"""Puts a crop's occluder on the face in a whole photo."""

import io

import numpy as np
from numpy.random import Generator
from PIL import Image

from bench.occluders import Grey, Mask, Occluder
from bench.weights import photo_reader


def on_the_face(occluder: Occluder) -> Occluder:
    """The face is the detector's box in the uncovered photo, from the hairline to the chin."""

    def cover(photo: Grey, rng: Generator) -> tuple[Grey, Mask]:
        Image.fromarray(photo).save(file := io.BytesIO(), "BMP")
        left, top, width, height = map(round, photo_reader().nearest_face(file.getvalue()).box)
        face = np.s_[top : top + height, left : left + width]
        covered, mask = photo.copy(), np.zeros(photo.shape, bool)
        covered[face], mask[face] = occluder(photo[face], rng)
        return covered, mask

    return cover

"""What faces have in common, and how alike the network finds two different people."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from app.faces import Embedder
from app.faces.geometry import Pixels
from app.recognition.cover import Cover, dressed
from app.recognition.features import grey_face
from app.recognition.shard import keys_of
from bench.prior import disguises
from solver.arrays import Floats, Labels, flat, one_hot, unit
from solver.orientation import orientation_image

NOBODY_ATOMS = 48
RARE = 1e-5  # the deviation is the one that puts this quantile right, since the tail is what opens doors
_SHAPES = {Cover.MASK: disguises.mask, Cover.SUNGLASSES: disguises.glasses}


def fit_nobody(chips: Sequence[Pixels]) -> tuple[Floats, Floats]:
    """The mean face, and the principal directions of the orientation images."""
    greys = np.stack([grey_face(chip) for chip in chips])
    images = orientation_image(greys)
    X = flat(images)
    mixes = np.linalg.eigh(X @ X.T)[1][:, ::-1][:, :NOBODY_ATOMS]
    directions = unit((mixes * np.sign(mixes[:, 0].sum())).T @ X)
    return (greys + greys[..., ::-1]).mean(axis=0) / 2, directions.reshape(-1, *images.shape[1:])


def measure_strangers(chips: Sequence[Pixels], people: Labels, embedder: Embedder, rng: Generator) -> Floats:
    """Every third photo comes as a stranger, under a random cover of each kind, to everybody else."""
    enrolled = np.array([[embedder.embed(dressed(chip, cover)) for chip in chips] for cover in Cover])
    own = one_hot(people)
    keys, is_stranger = keys_of(own @ enrolled), own[:, ::3] == 0
    figures = []
    for cover in Cover:
        visitors = (
            disguises.nudge(disguises.cover(chip, _SHAPES[cover], rng, chips)[0], rng) if cover else chip
            for chip in chips[::3]
        )
        cosines = (keys[cover] @ np.array([embedder.embed(chip) for chip in visitors]).T)[is_stranger]
        figures.append([cosines.mean(), (cosines.mean() - np.quantile(cosines, 1 - RARE)) / ndtri(RARE)])
    return np.array(figures, np.float32)

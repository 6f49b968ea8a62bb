"""LH-ESRC (Zheng et al. 2016): LRR, eigenfaces, orientation histograms and extended sparse representation.

The paper is "Improved sparse representation with low-rank representation for robust face recognition". We
have its text only up to the first stage. The other three are inferred from the abstract, and may differ from
theirs.

1. LRR cleans the photos. The paper's equation (8) prints +Y₂ where the Lagrangian gives -Y₂.
2. An SVD gives each person three eigenfaces.
3. Orientation histograms describe every image.
4. Each person's four least typical photos, less their first eigenface, are variation atoms that all share.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solver import lrr
from solver.arrays import Floats, Labels, flat, unit
from solver.lasso import Lasso
from solver.orientation import histograms

EIGENFACES = 3
VARIANTS = 4
_LRR_LAM = 0.5  # this cleans lightly; a smaller one costs accuracy
_SPARSITY = 0.01


@dataclass(frozen=True)
class Person:
    """What is learnt of one person, as images."""

    eigenfaces: Floats  # the strongest first
    variants: Floats  # the cleaned photos that are least like the first eigenface


@dataclass(frozen=True)
class Atoms:
    """A Person in feature space, one row an atom."""

    identity: Floats
    variation: Floats


def train(images: Floats, labels: Labels) -> list[Person]:
    """Learn a Person for each label, counting from 0, from (n, rows, cols) grey levels."""
    _, cleaned = lrr.represent(_prepare(images), _LRR_LAM)
    return [_summarise(cleaned[labels == label]) for label in range(labels.max() + 1)]


def describe(person: Person) -> Atoms:
    features = _features(np.concatenate([person.eigenfaces, person.variants]))
    identity, variants = np.split(features, [len(person.eigenfaces)])
    return Atoms(identity, variants - identity[0])


class Classifier:
    """Any people's atoms A, with all their variation atoms V:  min ½‖y - Aa - Vb‖² + lam·‖(a, b)‖₁."""

    def __init__(self, people: Sequence[Atoms]) -> None:
        identities, variations = [p.identity for p in people], [p.variation for p in people]
        self._atoms = np.concatenate(identities + variations)
        self._gram = self._atoms @ self._atoms.T
        self._lasso = Lasso(self._gram, _SPARSITY)
        shared = np.full(sum(map(len, variations)), -1)
        owners = np.concatenate([np.repeat(np.arange(len(people)), list(map(len, identities))), shared])
        self._usable = (owners == np.arange(len(people))[:, None]) | (owners == -1)

    def scores(self, image: Floats) -> Floats:
        """For each person, the share of a grey image's features that their atoms and V explain."""
        correlations = self._atoms @ _features(_prepare(image[None]))[0]
        codes = self._usable * self._lasso.solve(correlations)
        explained: Floats = np.vecdot(codes, 2 * correlations - codes @ self._gram)
        return explained


def _prepare(images: Floats) -> Floats:
    """Centred logarithms. With the brightness left in, LRR would reduce everybody to one mean face."""
    logs = np.log1p(images / 8)
    return unit(logs - logs.mean(axis=(1, 2), keepdims=True))


def _summarise(images: Floats) -> Person:
    mix, strengths, faces = np.linalg.svd(flat(images), full_matrices=False)
    faces *= np.where(mix.sum(axis=0) < 0, -1, 1)[:, None]  # an SVD's signs are arbitrary
    kept = min(EIGENFACES, 1 + np.count_nonzero(strengths[1:] > 1e-3 * strengths[0]))
    oddest = np.argsort(flat(images) @ faces[0])[: min(VARIANTS, len(images) - 1)]
    return Person(faces[:kept].reshape(-1, *images.shape[1:]), images[oddest])


def _features(images: Floats) -> Floats:
    return flat(unit(histograms(255 * images, opposite=0.3)))

"""RDLRR in scikit-learn's manner, over the functions that the service uses."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver import probe, rdlrr
from solver.arrays import Floats
from solver.cleaning import clean
from solver.filters import resize, shrink
from solver.orientation import orientation_image
from solver.recovery import recover

if TYPE_CHECKING:
    from sklearn.utils import Tags

Images = Iterable[ArrayLike]

SHAPE = (96, 80)  # the features' constants suit this size
WHITE = np.float32(255)


class Parts(NamedTuple):
    """Stacks in the size and the units of the images, which are `face + error`."""

    face: Floats
    error: Floats
    hidden: Floats  # from 0 where the face shows to 1 where something covers it


class NotFittedError(ValueError, AttributeError):
    pass


@dataclass(eq=False)
class RDLRR:
    """Robust and discriminative low-rank representation, to classify registered faces that may be covered.

    Training minimises  ‖Z‖* + lam·Σ‖Eᵢ‖* + alpha·‖Z - Q‖²  subject to  X = DZ + E, H = WZ.
    A probe minimises  (gamma/2)·‖z‖² + ‖E‖*  subject to  x = Dz + E, and its label is argmax Wz.

    Images are grey (rows, cols) or colour (rows, cols, 3 or 4), of any size, numeric type and range.
    Fitting sets `classes_`, `D_`, `W_` and `n_iter_`.
    """

    lam: float = rdlrr.LAM
    alpha: float = rdlrr.ALPHA
    gamma: float = probe.GAMMA

    def fit(self, X: Images, y: Iterable[Hashable]) -> Self:
        if not (self.lam > 0 and self.alpha >= 0 and self.gamma > 0):
            raise ValueError(f"lam and gamma must be above 0, and alpha at least 0: {self}")
        photos, labels = _photos(X), list(y)
        if len(labels) != len(photos):
            raise ValueError(f"There are {len(photos)} images but {len(labels)} labels.")
        self.classes_ = _classes(labels)
        places = {label: place for place, label in enumerate(self.classes_)}
        self._photos, self._labels = photos, np.array([places[label] for label in labels])
        trained = rdlrr.train(orientation_image(photos), self._labels, lam=self.lam, alpha=self.alpha)
        self.D_, self.W_, self.n_iter_ = trained.D, trained.W, trained.iterations
        self._dictionary = probe.Dictionary(trained.D, self.gamma)
        return self

    def predict(self, X: Images) -> NDArray[Any]:
        """The likeliest label of each image. A stranger gets one too."""
        best = self._scores(_photos(X)).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def decision_function(self, X: Images) -> Floats:
        """Wz, with a column for each of `classes_`. Of two classes, the second's lead over the first."""
        scores = self._scores(_photos(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def score(self, X: Images, y: Iterable[Hashable]) -> float:
        """The share of images that get their own label."""
        return float(np.mean([found == label for found, label in zip(self.predict(X), y, strict=True)]))

    def decompose(self, X: Images) -> Parts:
        """Redraw each image from its likeliest person's photos, with their covers taken off."""
        greys = [_grey(image) for image in X]
        if len({grey.shape for grey in greys}) > 1:
            raise ValueError("To be decomposed together, the images must be of one size.")
        photos = _photos(greys)
        people = self._scores(photos).argmax(axis=1)
        bare = {person: clean(self._photos[self._labels == person]).face for person in set(people)}
        found = [recover(photo, bare[person]) for photo, person in zip(photos, people, strict=True)]
        images = np.stack(greys)
        black, span = _levels(images)
        face = resize(np.stack([each.face for each in found]), images.shape) / WHITE * span + black
        return Parts(face, images - face, resize(np.stack([each.hidden for each in found]), images.shape))

    def get_params(self, deep: bool = True) -> dict[str, float]:
        return asdict(self)

    def set_params(self, **params: float) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"RDLRR has no parameter {min(unknown)}. It has {', '.join(self.get_params())}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags  # only scikit-learn calls this

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(two_d_array=False, three_d_array=True),
        )

    def _scores(self, photos: Floats) -> Floats:
        if not hasattr(self, "W_"):
            raise NotFittedError("Call fit first.")
        return np.stack([self.W_ @ self._dictionary.split(x).z for x in orientation_image(photos)])


def _photos(images: Images) -> Floats:
    """At SHAPE, and from 0 to WHITE. Each is scaled by itself, so none affects another's answer."""
    photos = []
    for grey in map(_grey, images):
        black, span = _levels(grey)
        factor = max(min(grey.shape[0] // SHAPE[0], grey.shape[1] // SHAPE[1]), 1)
        photos.append(resize(shrink((grey - black) / span * WHITE, factor), SHAPE))
    if not photos:
        raise ValueError("There are no images.")
    return np.stack(photos)


def _grey(image: ArrayLike) -> Floats:
    pixels = np.asarray(image, np.float32)
    if pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4):
        pixels = pixels[..., :3].mean(axis=2)
    if pixels.ndim != 2 or not pixels.size:
        raise ValueError(
            f"An image has the shape {pixels.shape}. Give a stack or a list of (rows, cols) images: "
            "[image] for one, or X.reshape(-1, rows, cols) for flattened ones."
        )
    if not np.isfinite(pixels).all():
        raise ValueError("An image holds NaN or infinity.")
    return pixels


def _levels(images: Floats) -> tuple[Floats, Floats]:
    """Each image's black, which is 0 unless it has negative pixels, and the span up to its brightest."""
    black = images.min(axis=(-2, -1), keepdims=True, initial=0)
    span = images.max(axis=(-2, -1), keepdims=True) - black
    return black, np.where(span > 0, span, 1)


def _classes(labels: list[Hashable]) -> NDArray[Any]:
    """In order if they have one. NumPy would turn mixed labels into strings, and tuples into rows."""
    distinct: list[Any] = list(dict.fromkeys(labels))
    if any(label != label for label in distinct):
        raise ValueError("A label is NaN.")
    with suppress(TypeError):
        distinct = sorted(distinct)
    is_plain = len(set(map(type, distinct))) == 1 and np.isscalar(distinct[0])
    return np.array(distinct) if is_plain else np.fromiter(distinct, object)

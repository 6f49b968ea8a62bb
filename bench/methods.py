"""Every method under comparison, as a function from a protocol of crops to its rank-1 percentage."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from app.faces import FaceReader, Weights
from app.recognition import Recogniser, Tuning, features
from bench import direct
from bench.baselines import BASELINES, Baseline, ridge
from bench.protocols import Protocol
from solver import lh_esrc, rdlrr
from solver.arrays import Floats, Labels, unit
from solver.lighting import normalise
from solver.orientation import orientation_image
from solver.probe import Dictionary

Contender = Callable[[Protocol], float]


def rdlrr_labels(
    gallery: Floats, labels: Labels, probes: Floats, lam: float = rdlrr.LAM, alpha: float = rdlrr.ALPHA
) -> Labels:
    """One model of the whole gallery, and argmax Wz."""
    model = rdlrr.train(gallery, labels, lam=lam, alpha=alpha)
    dictionary = Dictionary(model.D)
    return np.array([(model.W @ dictionary.split(x).z).argmax() for x in probes])


def lh_esrc_labels(gallery: Floats, labels: Labels, probes: Floats) -> Labels:
    classifier = lh_esrc.Classifier([lh_esrc.describe(person) for person in lh_esrc.train(gallery, labels)])
    return np.array([classifier.scores(x).argmax() for x in probes])


def on_pixels(classify: Baseline, prepare: Callable[[Floats], Floats], protocol: Protocol) -> float:
    task = protocol.task()
    return task.rank_1(classify(prepare(task.gallery), task.labels, prepare(task.probes)))


def on_orientation_images(protocol: Protocol) -> float:
    task = protocol.task(features.SHAPE)
    return task.rank_1(
        rdlrr_labels(orientation_image(task.gallery), task.labels, orientation_image(task.probes))
    )


def fused(protocol: Protocol) -> float:
    """The service's default method."""
    reader = FaceReader("crops", Weights(Path(), Path()))  # crops need no weights
    return direct.run(direct.Faces.of(protocol, reader), Recogniser("crops", None, Tuning())).rank_1


METHODS: dict[str, Contender] = {
    **{name: partial(on_pixels, classify, unit) for name, classify in BASELINES.items()},
    "RDLRR": partial(on_pixels, rdlrr_labels, unit),
    "Ridge, normalised": partial(on_pixels, ridge, normalise),
    "RDLRR, normalised": partial(on_pixels, rdlrr_labels, normalise),
    "RDLRR, orientation image": on_orientation_images,
    "LH-ESRC": partial(on_pixels, lh_esrc_labels, np.asarray),
    "fused": fused,
}

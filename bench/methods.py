"""Every method under comparison, as a function from a protocol of crops to its rank-1 percentage."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import UUID, uuid4

import numpy as np

from app.faces import FaceReader, Weights
from app.recognition import GROUP_PHOTOS, Arrays, Member, Recogniser, Tuning
from bench.baselines import BASELINES, Baseline, ridge
from bench.protocols import Protocol, Sample
from solver import lh_esrc, rdlrr
from solver.arrays import Floats, Labels, unit
from solver.lighting import normalise
from solver.probe import Dictionary

Method = Callable[[Protocol], float]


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


def fused(protocol: Protocol) -> float:
    """The service's default method, trained in groups as the service trains it, without HTTP."""
    reader = FaceReader("crops", Weights(Path(), Path()))  # crops need no weights
    recogniser = Recogniser("crops", None, Tuning())

    def template(sample: Sample, as_probe: bool = False) -> Arrays:
        return recogniser.describe(reader.probe(sample.encoded()), as_probe=as_probe)

    ids = {subject: UUID(int=number) for number, subject in enumerate(protocol.subjects)}
    groups: list[list[Member]] = [[]]
    for subject, id in ids.items():
        if sum(len(member.photos) for member in groups[-1]) >= GROUP_PHOTOS:
            groups.append([])
        groups[-1].append(
            Member(id, {uuid4(): template(s) for s in protocol.gallery if s.subject == subject})
        )
    model = recogniser.model([recogniser.group(group, recogniser.train(group).arrays) for group in groups])
    findings = (model.identify(template(sample, as_probe=True)) for sample in protocol.probes)
    right = [
        next(iter(f.scores), None) == ids[s.subject] for f, s in zip(findings, protocol.probes, strict=True)
    ]
    return 100 * sum(right) / len(right)


METHODS: dict[str, Method] = {
    **{name: partial(on_pixels, classify, unit) for name, classify in BASELINES.items()},
    "RDLRR": partial(on_pixels, rdlrr_labels, unit),
    "Ridge, normalised": partial(on_pixels, ridge, normalise),
    "RDLRR, normalised": partial(on_pixels, rdlrr_labels, normalise),
    "LH-ESRC": partial(on_pixels, lh_esrc_labels, np.asarray),
    "fused": fused,
}

"""Rank-1 %, admitted % and strangers admitted, with one part of recognition taken out at a time.

A variant replaces that part while a protocol runs, so the product needs no switches.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from unittest.mock import patch

from threadpoolctl import threadpool_limits

from app.faces import Embedder, FaceReader, Input, load_embedder
from app.recognition import Recogniser, Tuning
from bench import direct, protocols
from bench.direct import Faces, Result
from bench.report import print_table
from bench.weights import weights
from solver.arrays import Floats, Labels, one_hot
from solver.rdlrr import Trained

Variant = Callable[[Faces, Recogniser], Result]


def replacing(target: str, new: object, then: Variant = direct.run) -> Variant:
    def run(faces: Faces, recogniser: Recogniser) -> Result:
        with patch(f"app.recognition.{target}", new):
            return then(faces, recogniser)

    return run


def _untrained(X: Floats, labels: Labels, **_: float) -> Trained:
    return Trained(X, one_hot(labels), X[:0], X[:0], [{}])


def _by_rdlrr(faces: Faces, recogniser: Recogniser) -> Result:
    return direct.run(faces, recogniser, "rdlrr")


_NO_TRAINING = "shard.rdlrr.train", _untrained
_NO_REGISTRATION = "probe.Probe.registered_to", lambda probe, _: probe

PHOTOS = ("caltech-sunglasses-probes", "mfr2", "rmfrd")
ON_PHOTOS: dict[str, Variant] = {
    "As shipped": direct.run,
    "Without Wz": replacing("calibration.WZ_WEIGHT", 0),
    "Without registration": replacing(*_NO_REGISTRATION),
    "Without training": replacing(*_NO_TRAINING),
    "Without cohort normalisation": replacing("calibration.level", lambda _: 0),
}
WITHOUT_NETWORK: dict[str, Variant] = {
    "No network": direct.run,
    "No network, no registration": replacing(*_NO_REGISTRATION),
    "No network, no training": replacing(*_NO_TRAINING),
}
CROPS = ("yaleb-1-5", "baboon-80")
ON_CROPS: dict[str, Variant] = {
    "As shipped": direct.run,
    "Without training": replacing(*_NO_TRAINING),
    "Shortlisted, as a large gallery is": replacing("index.WHOLE_GALLERY", 0),
    "`method=rdlrr`": _by_rdlrr,
    "`method=rdlrr`, without training": replacing(*_NO_TRAINING, _by_rdlrr),
}


def print_ablation(
    input: Input, embedder: Embedder | None, variants: Mapping[str, Variant], names: Sequence[str]
) -> None:
    reader, recogniser = FaceReader(input, weights()), Recogniser(input, embedder, Tuning())
    sets = [Faces.of(protocols.load(name), reader, precise=embedder is None) for name in names]
    print_table(
        ["Variant", *names],
        ([title, *(_cell(run(each, recogniser), each) for each in sets)] for title, run in variants.items()),
    )


def _cell(result: Result, faces: Faces) -> str:
    strangers = f" / {result.strangers_admitted}" if faces.strangers else ""
    return f"{result.rank_1:.1f} / {result.admitted:.1f}{strangers}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", choices=["photos", "crops"])
    threadpool_limits(1)
    if parser.parse_args().input == "photos":
        print_ablation("photos", load_embedder(weights()), ON_PHOTOS, PHOTOS)
        print_ablation("photos", None, WITHOUT_NETWORK, PHOTOS)
    else:
        print_ablation("crops", None, ON_CROPS, CROPS)


if __name__ == "__main__":
    main()

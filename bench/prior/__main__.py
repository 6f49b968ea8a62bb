"""Fit on lfw/train what the package ships: SFace's ranges and the prior. It needs the weights."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from app.faces import Embedder, FaceReader, sface
from app.faces.geometry import Pixels
from app.faces.weights import SFACE
from app.problems import Problem
from app.recognition.prior import FILE, Prior
from bench.prior import disguises
from bench.prior.cover import fit_cover_detector
from bench.prior.population import fit_nobody, measure_strangers
from bench.prior.ranges import measure_ranges
from bench.protocols import DATA
from bench.weights import photo_reader, weights
from solver.arrays import Labels


def read_chips(reader: FaceReader) -> tuple[list[Pixels], Labels]:
    chips, people = [], []
    for person, folder in enumerate(sorted((DATA / "lfw" / "train").iterdir())):
        for path in sorted(folder.iterdir()):
            with suppress(Problem):
                chips.append(reader.nearest_face(path.read_bytes()).chip)
                people.append(person)
    return chips, np.unique(people, return_inverse=True)[1]


def varied(chips: Sequence[Pixels], rng: Generator) -> list[Pixels]:
    """A quarter each as taken, through another camera, in a mask and in glasses."""
    return [
        *chips[0::4],
        *(disguises.another_camera(chip, rng) for chip in chips[1::4]),
        *(disguises.cover(chip, disguises.mask, rng, chips)[0] for chip in chips[2::4]),
        *(disguises.cover(chip, disguises.glasses, rng, chips)[0] for chip in chips[3::4]),
    ]


def main() -> None:
    if (network := weights().path(SFACE)) is None:
        raise SystemExit(weights().advice(SFACE))
    chips, people = read_chips(photo_reader())
    print(f"{len(chips)} photos of {people.max() + 1} people", flush=True)
    rng = np.random.default_rng(0)
    np.save(sface.RANGES, measure_ranges(network, varied(chips[::14], rng)))
    strangers = measure_strangers(chips, people, Embedder.read(network), rng)
    print("A stranger's cosine, by cover:", strangers.round(3).tolist(), flush=True)
    Prior(fit_cover_detector(chips, rng), *fit_nobody(chips[::3]), strangers).save()
    print(f"Wrote {FILE}: {FILE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

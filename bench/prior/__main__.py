"""Fit the population prior on lfw/train, and write it into the package. It needs both weights files."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from app.faces import Embedder, FaceReader, load_embedder
from app.faces.geometry import Pixels
from app.recognition import Arrays
from app.recognition.photos import prior
from app.recognition.photos.layout import View
from app.recognition.photos.panel import Panel
from bench.faces import weights
from bench.prior.cover import fit_cover_detector
from bench.prior.lenses import fit_view
from bench.prior.sittings import CONDITIONS, averages, read_chips, sit
from solver.arrays import Labels


def fit(chips: Sequence[Pixels], people: Labels, embedder: Embedder) -> Arrays:
    detector = fit_cover_detector(chips, np.random.default_rng(0))
    known = averages(chips) | {f"cover/{name}": array for name, array in vars(detector).items()}
    panel = Panel(_as_stored(known), embedder)
    names = [witness.name for witness in panel.witnesses]
    for view in View:
        print(f"Fitting the view {view.name}", flush=True)
        sittings = {condition: sit(panel, chips, view, condition) for condition in CONDITIONS}
        known |= {f"{view.name}/{key}": array for key, array in fit_view(sittings, people, names).items()}
    return known


def _as_stored(arrays: Arrays) -> Arrays:
    """Rounded as the service will find them, so that the scales are measured on the real thing."""
    with TemporaryDirectory() as folder:
        prior.save(arrays, file := Path(folder, "prior.npz"))
        return prior.load(file)


def main() -> None:
    with weights() as source:
        if (embedder := load_embedder(source)) is None:
            raise SystemExit("Put the embedding network in RDLRR_MODEL_DIR; `rdlrr models` names it.")
        chips, people = read_chips(FaceReader("photos", source))
    print(f"{len(chips)} photos of {people.max() + 1} people", flush=True)
    prior.save(fit(chips, people, embedder))
    print(f"Wrote {prior.FILE}: {prior.FILE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

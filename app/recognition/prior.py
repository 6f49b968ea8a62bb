"""What is known of faces in general. `python -m bench.prior` fits it, as docs/how-it-works.md tells."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from app.recognition.cover import CoverDetector
from solver.arrays import Floats, unit

FILE = Path(__file__).with_name("prior.npz")


@dataclass(frozen=True)
class Prior:
    cover_detector: CoverDetector
    mean_face: Floats  # as X
    nobody: Floats  # atoms for what faces share, so that it earns no person any Wz. The first is the mean
    strangers: Floats  # for each Cover, the mean and the deviation of a stranger's cosine with a person

    def save(self) -> None:
        arrays = {**vars(self), **vars(self.cover_detector)}
        del arrays["cover_detector"]
        np.savez_compressed(FILE, allow_pickle=False, **{k: v.astype(np.float16) for k, v in arrays.items()})


@cache
def prior() -> Prior:
    with np.load(FILE) as stored:
        arrays = {name: array.astype(np.float32) for name, array in stored.items()}
    mean_face, nobody, strangers = (arrays.pop(name) for name in ("mean_face", "nobody", "strangers"))
    return Prior(CoverDetector(**arrays), mean_face, unit(nobody), strangers)

"""Rebuild the solver's mean face from one photo of each person in lfw/train."""

import contextlib
import os
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from app.faces import FaceReader, Weights
from app.problems import Problem
from bench.protocols import DATA, SHAPE
from solver.typical import FILE


def main() -> None:
    reader = FaceReader("photos", Weights(Path(os.environ["RDLRR_MODEL_DIR"]), user_cache_path("rdlrr")))
    faces = []
    for person in sorted((DATA / "lfw" / "train").iterdir()):
        with contextlib.suppress(Problem):
            faces.append(reader.nearest_face(min(person.iterdir()).read_bytes()).grey(SHAPE))
    mean = np.mean(faces, axis=0)
    np.save(FILE, ((mean + mean[:, ::-1]) / 2).round().astype(np.uint8))
    print(f"Wrote the mean of {len(faces)} faces to {FILE}")


if __name__ == "__main__":
    main()

"""Rebuild the solver's mean face from one photo of each person in lfw/train."""

import contextlib

import numpy as np

from app.problems import Problem
from bench.protocols import DATA, SHAPE
from bench.weights import photo_reader
from solver.typical import FILE


def main() -> None:
    faces = []
    for person in sorted((DATA / "lfw" / "train").iterdir()):
        with contextlib.suppress(Problem):
            faces.append(photo_reader().nearest_face(min(person.iterdir()).read_bytes()).grey(SHAPE))
    mean = np.mean(faces, axis=0)
    np.save(FILE, ((mean + mean[:, ::-1]) / 2).round().astype(np.uint8))
    print(f"Wrote the mean of {len(faces)} faces to {FILE}")


if __name__ == "__main__":
    main()

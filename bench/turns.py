"""The head-turn challenge alone, with neither recognition nor the picture check, against rendered prints."""

import argparse
from collections.abc import Iterator
from itertools import cycle, islice
from typing import get_args

import numpy as np

from app.faces import Face, FaceReader
from app.faces.pose import Pose
from bench import visits
from bench.faces import outcome
from bench.heads import Cover, head
from bench.protocols import DATA
from bench.weights import photo_reader


def faces_by_person(folder: str, reader: FaceReader) -> Iterator[list[tuple[bytes, Face]]]:
    """Most frontal first."""
    for person in sorted((DATA / folder).iterdir()):
        photos = [path.read_bytes() for path in sorted(person.iterdir())[:10]]
        found = [
            (photo, face) for photo in photos if isinstance(face := outcome(reader.nearest_face, photo), Face)
        ]
        if found:
            yield sorted(found, key=lambda pair: abs(Pose.of(pair[1].landmarks).yaw))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=40, help="for each kind of attack")
    count = parser.parse_args().visits
    reader = photo_reader()
    frontal = [faces[0] for folder in ("caltech", "orl") for faces in faces_by_person(folder, reader)]
    for name, attack in (visits.FLAT_ATTACKS | visits.HARDER_ATTACKS).items():
        rng = np.random.default_rng(1)
        victims = islice(zip(cycle(frontal), cycle(get_args(Cover))), count)
        ends = [visits.visit(attack(head(*person, cover), rng), reader, rng) for person, cover in victims]
        passed = sum(end is not None and end.status == "passed" for end in ends)
        print(f"{name:15}{passed} of {count} passed", flush=True)


if __name__ == "__main__":
    main()

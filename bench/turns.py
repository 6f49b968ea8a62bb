"""The head-turn challenge against rendered people and prints, and its pose measure on real photos."""

import argparse
from collections.abc import Iterator
from itertools import cycle, islice
from typing import get_args

import numpy as np

from app.access.challenge import TURNED, side_turned_to
from app.faces import Face, FaceReader
from app.faces.pose import Pose
from app.faces.relief import flattened
from bench import visits
from bench.faces import outcome, weights
from bench.heads import Cover, Surface, head
from bench.protocols import DATA

Wardrobe = dict[Cover, Surface]
COVERS: tuple[Cover, ...] = get_args(Cover)


def faces_by_person(folder: str, reader: FaceReader) -> Iterator[list[tuple[bytes, Face]]]:
    """Most frontal first."""
    for person in sorted((DATA / folder).iterdir()):
        photos = [path.read_bytes() for path in sorted(person.iterdir())[:10]]
        found = [(photo, face) for photo in photos if isinstance(face := outcome(reader.probe, photo), Face)]
        if found:
            yield sorted(found, key=lambda pair: abs(Pose.of(pair[1].landmarks).yaw))


def print_people(wardrobes: list[Wardrobe], reader: FaceReader, count: int) -> None:
    rng = np.random.default_rng(0)
    for cover in COVERS:
        people = (
            visits.person(heads[cover], rng, heads["bare"]) for heads in islice(cycle(wardrobes), count)
        )
        results = [visits.visit(person, reader, rng) for person in people]
        passed = [(end, seconds) for end, seconds in results if end.status == "passed"]
        print(
            f"{cover:15}{len(passed)} of {count} passed,",
            f"{sum(not end.asked_to_uncover for end, _ in passed)} without being asked to uncover;",
            f"median {np.median([seconds for _, seconds in passed]):.1f} s",
        )


def print_attacks(wardrobes: list[Wardrobe], reader: FaceReader, count: int) -> None:
    rng = np.random.default_rng(1)
    for name, attack in (visits.FLAT_ATTACKS | visits.HARDER_ATTACKS).items():
        victims = (heads[cover] for heads, cover in islice(zip(cycle(wardrobes), cycle(COVERS)), count))
        ends = [visits.visit(attack(victim, rng), reader, rng)[0] for victim in victims]
        print(f"{name:15}{sum(end.status == 'passed' for end in ends)} of {count} passed")


def print_pose_pairs(folder: str, reader: FaceReader) -> None:
    """Separate photos of one person are harder than video: the light and the expression change too."""
    sides = []
    for (_, front), *others in faces_by_person(folder, reader):
        yaw, pixels = Pose.of(front.landmarks).yaw, flattened(front)
        turned = [face for _, face in others if abs(Pose.of(face.landmarks).yaw - yaw) >= TURNED]
        sides += [side_turned_to(face, yaw, pixels) for face in turned]
    print(f"{folder:15}{len(sides)} photos turned by their landmarks; {np.count_nonzero(sides)} confirmed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=60, help="visits for each kind of cover")
    parser.add_argument("--attacks", type=int, default=40, help="visits for each kind of attack")
    options = parser.parse_args()
    with weights() as source:
        reader = FaceReader("photos", source)
    for folder in ("orl", "lfw/test"):
        print_pose_pairs(folder, reader)
    frontal = [faces[0] for folder in ("caltech", "orl") for faces in faces_by_person(folder, reader)]
    wardrobes = [{cover: head(photo, face, cover) for cover in COVERS} for photo, face in frontal]
    print_people(wardrobes, reader, options.people)
    print_attacks(wardrobes, reader, options.attacks)


if __name__ == "__main__":
    main()

"""The head-turn challenge against rendered people and prints, and its pose measure on real photos."""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from typing import get_args

import numpy as np
from numpy.random import Generator

from app.access.challenge import MIN_PARALLAX, TURNED
from app.faces import Face, FaceReader
from app.faces.pose import Pose
from app.faces.relief import flattened, nose_parallax
from app.scratch import scratch_server
from bench import visits
from bench.faces import outcome, weights
from bench.heads import Cover, Surface, head
from bench.protocols import DATA
from kiosk import Client, Photo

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


def print_whole_attempts(reader: FaceReader) -> None:
    """Through a server, with recognition. Each visitor is enrolled from three other photos of them."""
    people = [faces for faces in faces_by_person("caltech", reader) if len(faces) > 3]
    rng = np.random.default_rng(2)
    settings = {"RDLRR_INPUT": "photos", "RDLRR_COOLDOWN_SECONDS": "0", "RDLRR_KIOSK_RATE": "1000"}
    with scratch_server(**settings) as server, Client(server.url, server.key) as admin:
        for number, faces in enumerate(people, start=1):
            photos = [Photo("photo.jpg", photo) for photo, _ in faces[1:4]]
            admin.enroll(str(number), photos, force=True, wait=number == len(people))
        with Client(server.url, admin.create_key("bench", "kiosk")["key"]) as kiosk:
            for name, visitors in _visitors([faces[0] for faces in people], rng):
                ends = Counter(_attempt(kiosk, admin, visitor, rng) for visitor in visitors)
                print(f"{name:15}{ends.pop('granted', 0)} of {len(visitors)} granted", dict(ends) or "")


def _visitors(people: list[tuple[bytes, Face]], rng: Generator) -> Iterator[tuple[str, list[visits.Visitor]]]:
    for cover in COVERS:
        yield cover, [visits.person(head(*person, cover), rng, head(*person)) for person in people]
    heads = [head(*person) for person in people]
    yield "impostor", [visits.impostor(victim, heads[n - 1], rng) for n, victim in enumerate(heads)]


def _attempt(kiosk: Client, admin: Client, visitor: visits.Visitor, rng: Generator) -> str:
    """'granted', or the reason for the denial."""
    attempt = kiosk.start_attempt()["id"]
    visits.film(visitor, lambda frame: kiosk.send_frame(attempt, frame)["prompt"], rng)
    kiosk.end_attempt(attempt)
    event = next((each for each in admin.audit(action="attempt") if each["target_id"] == attempt), None)
    return (event["reason"] or "granted") if event else "no face"


def print_pose_pairs(folder: str, reader: FaceReader) -> None:
    """Separate photos of one person are harder than video: the light and the expression change too."""
    parallaxes = []
    for (_, front), *others in faces_by_person(folder, reader):
        front_yaw = Pose.of(front.landmarks).yaw
        for _, face in others:
            yaw = Pose.of(face.landmarks).yaw
            if abs(yaw - front_yaw) >= TURNED:
                parallax = nose_parallax(flattened(front), front_yaw, flattened(face), yaw)
                parallaxes.append(parallax * np.sign(yaw - front_yaw))
    agree, disagree = (sum(sign * each >= MIN_PARALLAX for each in parallaxes) for sign in (1, -1))
    print(
        f"{folder:15}{len(parallaxes)} pairs turned by their landmarks;",
        f"the nose's pixels confirm {agree} and contradict {disagree}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=60, help="visits for each kind of cover")
    parser.add_argument("--attacks", type=int, default=40, help="visits for each kind of attack")
    parser.add_argument("--whole", action="store_true", help="run whole attempts against a server instead")
    options = parser.parse_args()
    with weights() as source:
        reader = FaceReader("photos", source)
    if options.whole:
        print_whole_attempts(reader)
        return
    for folder in ("orl", "lfw/test"):
        print_pose_pairs(folder, reader)
    frontal = [faces[0] for folder in ("caltech", "orl") for faces in faces_by_person(folder, reader)]
    wardrobes = [{cover: head(photo, face, cover) for cover in COVERS} for photo, face in frontal]
    print_people(wardrobes, reader, options.people)
    print_attacks(wardrobes, reader, options.attacks)


if __name__ == "__main__":
    main()

"""How long each call takes, in milliseconds on the clock, as one client sees it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from statistics import median, quantiles
from typing import Self, TypeVar

from bench import protocols
from bench.site import Admin
from bench.timings.crowd import Crowd, frame
from kiosk import Client, Photo

T = TypeVar("T")
CHANGES = 15
TAIL_CALLS = 600
_TURN = 10
_NEWCOMERS = 1_000_000  # numbered beyond any gallery


@dataclass(frozen=True)
class Visitors:
    """Caltech's people, who are enrolled beside the crowd, and frames of them that are not."""

    gallery: dict[str, list[bytes]]
    frames: list[tuple[str, bytes]]
    large: list[bytes]

    @classmethod
    def load(cls) -> Self:
        caltech = protocols.load("caltech")
        gallery = {
            who: [s.encoded() for s in caltech.gallery if s.subject == who] for who in caltech.subjects
        }
        frames = [(sample.subject, frame(sample.path)) for sample in caltech.probes[::2]]
        return cls(gallery, frames, [frame(sample.path, (4000, 3000)) for sample in caltech.probes[::20]])

    @property
    def images(self) -> list[bytes]:
        return [image for _, image in self.frames]


def times(call: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    taken = []
    for each in inputs:
        start = time.perf_counter()
        call(each)
        taken.append(1000 * (time.perf_counter() - start))
    return taken


def in_turns(calls: Mapping[str, Callable[[bytes], object]], images: Sequence[bytes]) -> dict[str, float]:
    """Each call's median. They take turns, so that a machine's slow spells fall on all alike."""
    taken: dict[str, list[float]] = {title: [] for title in calls}
    for start in range(0, len(images), _TURN):
        for title, call in calls.items():
            taken[title] += times(call, images[start : start + _TURN])
    return {title: median(each) for title, each in taken.items()}


def faces(admin: Client, kiosk: Client, yardstick: Client, visitors: Visitors) -> Iterator[tuple[str, float]]:
    def attempt(image: bytes) -> None:
        state = kiosk.start_attempt()
        while state["outcome"] == "pending":
            state = kiosk.send_frame(state["id"], image)

    with_images = partial(admin.identify, images=True)
    few = partial(yardstick.identify, images=True)
    yield from in_turns(
        {"Identify, with images": with_images, "The same, 18 people": few}, visitors.images
    ).items()
    yield "Identify", median(times(admin.identify, visitors.images))
    yield "Identify, 12 megapixels", median(times(with_images, visitors.large))
    yield "Verify", median(times(lambda claim: admin.verify(*claim), visitors.frames))
    yield "Door attempt, three frames", median(times(attempt, visitors.images[::3]))


def changes(admin: Client, crowd: Crowd) -> Iterator[tuple[str, float]]:
    def enrol(newcomer: tuple[int, list[Photo]]) -> None:
        ids.append(admin.enroll(f"person-{newcomer[0]}", newcomer[1], force=True)["subject_id"])

    ids: list[str] = []
    numbers = range(_NEWCOMERS, _NEWCOMERS + CHANGES)
    newcomers = [
        (number, [Photo("photo.jpg", photo) for photo in crowd.photos(number)]) for number in numbers
    ]
    yield "Enrol five photos", median(times(enrol, newcomers))
    yield "Erase", median(times(admin.erase_subject, ids))


def lists(admin: Admin) -> Iterator[tuple[str, float]]:
    for title, path in {
        "List 1,000 people": "/subjects?limit=1000",
        "Console: people": "/subjects?limit=50",
        "Console: search": "/subjects?limit=50&q=nobody",
        "Console: door events": "/audit?limit=50&action=attempt",
        "Console: model": "/model",
        "Audit, 1,000 events": "/audit?limit=1000",
    }.items():
        yield title, median(times(lambda each: admin.get(each).raise_for_status(), [path] * 15))


def tails(admin: Client, visitors: Visitors) -> Iterator[tuple[str, float]]:
    """While the second is measured, training is asked for again whenever it ends."""

    def in_training() -> Iterator[bytes]:
        for image in images:
            if admin.model()["state"] != "training":
                admin.retrain()
            yield image

    images, identify = list(islice(cycle(visitors.images), TAIL_CALLS)), partial(admin.identify, images=True)
    yield "Identify, 99th percentile", quantiles(times(identify, images), n=100)[-1]
    yield "The same during training", quantiles(times(identify, in_training()), n=100)[-1]

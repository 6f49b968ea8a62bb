"""Whole visits at a real server's doors: real heads, prints held up, a queue, and what a visit costs.

Time is simulated: each frame says how long after the last one it was taken.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby, product
from statistics import median
from typing import Any

import numpy as np
import psutil
from numpy.random import Generator

from app.faces import FaceReader
from app.faces.geometry import Pixels
from app.scratch import ScratchServer, scratch_server
from bench import pointing, visits
from bench.heads import WALL, Cover, refilmed
from bench.protocols import DATA
from bench.weights import photo_reader
from kiosk import Client, Photo
from kiosk.answers import Doorway
from kiosk.door.loop import seconds_to_skip

INTERVAL = 0.2
EMPTY = np.full((288, 384, 3), WALL, np.uint8)
REACHES = (30, 45, 60)
TRIES = 2  # of each visit, since the side that is asked for is random
COVERS: tuple[Cover, ...] = ("mask", "sunglasses")


@dataclass
class Door:
    id: str
    admin: Client
    kiosk: Client
    shown: set[str] = field(default_factory=set)
    skipping: float = 0  # seconds after the last frame sent
    skipped: float = 0

    def send(self, frame: bytes, interval: float = INTERVAL) -> Doorway:
        answer = self.kiosk.watch(frame, interval=interval)
        self.shown.add(answer["show"])
        self.skipping, self.skipped = seconds_to_skip(answer), 0
        return answer

    def play(self, frames: Sequence[bytes]) -> None:
        """Send those that a kiosk would."""
        for frame in frames:
            self.skipped += INTERVAL
            if self.skipped >= self.skipping:
                self.send(frame, self.skipped)

    def decisions(self) -> list[str]:
        """Who was granted, or why not."""
        self.kiosk.stop_watching()
        events = self.admin.audit(action="attempt", door_id=self.id)
        return [event["reason"] or f"+{event['subject']}" for event in events][::-1]


@dataclass(frozen=True)
class Bench:
    server: ScratchServer
    admin: Client
    reader: FaceReader
    rng: Generator

    @contextmanager
    def enrolled(self, people: dict[str, Sequence[bytes]]) -> Iterator[None]:
        for number, (name, photos) in enumerate(people.items(), start=1):
            self.admin.enroll(
                name, [Photo("1.jpg", each) for each in photos], force=True, wait=number == len(people)
            )
        yield
        for person in list(self.admin.subjects()):
            self.admin.erase_subject(person["subject_id"])

    @contextmanager
    def door(self, *, challenge: bool) -> Iterator[Door]:
        lock = {"kind": "http", "url": f"{self.server.url}/healthz"}
        door = self.admin.create_door(name="Bench", challenge=challenge, lock=lock)
        with Client(self.server.url, self.admin.create_key("bench", "kiosk", door["id"])["key"]) as kiosk:
            yield Door(door["id"], self.admin, kiosk)
        self.admin.remove_door(door["id"])

    def visit(self, door: Door, visitor: visits.Visitor, frames: list[bytes] | None = None) -> float:
        """Until the first decision. Gives the seconds taken."""
        last = 0.0

        def see(frame: bytes, at: float) -> str | None:
            nonlocal last
            answer, last = door.send(frame, at - last), at
            if frames is not None:
                frames.append(frame)
            return None if answer["outcome"] in ("granted", "denied") else answer["show"]

        return visits.film(visitor, see, self.rng)

    def hold(self, picture: Pixels, seconds: float) -> list[bytes]:
        return [refilmed(picture, self.rng) for _ in range(round(seconds / INTERVAL))]


def other_sitting(sitting: int) -> dict[str, Sequence[bytes]]:
    return {
        name: [pointing.photo(name, 3 - sitting, each) for each in (0, -15, 15)] for name in pointing.PEOPLE
    }


def print_heads(bench: Bench) -> None:
    kinds: dict[str, dict[str, Any]] = {"bare": {}, "at 10° a second": {"speed": 10}}
    kinds |= {cover: {"cover": cover} for cover in COVERS}
    results: dict[str, list[tuple[str, float, bool]]] = {kind: [] for kind in kinds}
    for sitting in (1, 2):
        with bench.enrolled(other_sitting(sitting)):
            for kind, name, reach in product(kinds, pointing.PEOPLE, REACHES * TRIES):
                with bench.door(challenge=True) as door:
                    seconds = bench.visit(
                        door, visits.real(name, sitting, bench.reader, reach, **kinds[kind])
                    )
                    end = "".join(door.decisions()[:1]).replace(f"+{name}", "granted")
                    results[kind].append((end or "no decision", seconds, "uncover" in door.shown))
    for kind, ends in results.items():
        granted = [(seconds, uncovered) for end, seconds, uncovered in ends if end == "granted"]
        print(
            f"Real heads, {kind}: {len(granted)} of {len(ends)} granted,",
            f"{sum(not uncovered for _, uncovered in granted)} without uncovering,",
            f"in a median of {median(seconds for seconds, _ in granted):.1f} s",
            dict(Counter(end for end, *_ in ends if end != "granted")) or "",
        )


def print_handovers(bench: Bench) -> None:
    """An enrolled person looks at the camera, and somebody else, in the same cover, makes the turns."""
    ends: Counter[str] = Counter()
    with bench.enrolled(other_sitting(1)):
        for cover, (number, name) in product(("bare", *COVERS), enumerate(pointing.PEOPLE)):
            for other in (pointing.PEOPLE[number - step] for step in (1, 2)):
                first, second = (visits.real(each, 1, bench.reader, 45, cover) for each in (name, other))
                with bench.door(challenge=True) as door:
                    bench.visit(door, visits.handover(first, second))
                    ends["granted" if f"+{name}" in door.decisions() else "denied"] += 1
    print(f"Somebody else makes the turns: {ends['granted']} of {ends.total()} granted")


def print_pictures(bench: Bench) -> None:
    """Every three frames in a row are a visit. Each person is enrolled from the start of a live take."""

    def takes(kind: str) -> list[tuple[str, list[bytes]]]:
        paths = sorted((DATA / "nuaa" / kind).glob("*/*.jpg"))
        groups = groupby(paths, lambda path: (path.parent.name, path.name.partition("-")[0]))
        return [(name, [path.read_bytes() for path in take]) for (name, _), take in groups]

    with bench.enrolled({name: frames[:2] for name, frames in takes("live")}):
        for kind, skipped in (("live", 2), ("print", 0)):
            ends: Counter[str] = Counter()
            for name, frames in takes(kind):
                for start in range(skipped, len(frames) - 2):
                    with bench.door(challenge=False) as door:
                        for frame in frames[start : start + 3]:
                            door.send(frame)
                        ends["".join(door.decisions()).replace(f"+{name}", "granted") or "no decision"] += 1
            print(f"No challenge, nuaa/{kind}: {ends['granted']} of {ends.total()} granted", dict(ends))


def print_queue(bench: Bench) -> None:
    """One every 3 s, with no gap or a short one. Last comes a stranger in a mask, who stays for a minute."""
    folders = sorted((DATA / "caltech").iterdir())
    people = {folder.name: [path.read_bytes() for path in sorted(folder.iterdir())[:4]] for folder in folders}
    people = {name: photos for name, photos in people.items() if len(photos) == 4}
    people |= {name: [pointing.photo(name, 1), *photos] for name, photos in other_sitting(1).items()}
    queue = [str(name) for name in bench.rng.permutation(list(people))][:30]
    strangers = {*queue[2::5], queue[-1]}
    covers = dict(zip(queue[::-4], COVERS * 4, strict=False))

    with (
        bench.enrolled({name: people[name][1:] for name in queue if name not in strangers}),
        bench.door(challenge=False) as door,
    ):
        for name in queue:
            gap = bench.rng.choice([0, 0.6])
            picture = pointing.wearing(people[name][0], covers.get(name, "bare"), bench.reader)
            door.play(bench.hold(EMPTY, gap) + bench.hold(picture, 60 if name == queue[-1] else 3 - gap))
        decisions = door.decisions()
        calls = len(list(bench.admin.audit(action="lock", door_id=door.id)))
    granted = [decision[1:] for decision in decisions if decision.startswith("+")]
    print(
        f"A queue of {len(queue)}, with {len(strangers)} strangers and {len(covers)} covered:",
        f"{len(decisions)} decisions, {len(granted)} grants to {len(set(granted))} people",
        f"({len(strangers.intersection(granted))} strangers), {calls} lock calls,",
        "paused" if "cooldown" in door.shown else "no pause",
        dict(Counter(decision for decision in decisions if not decision.startswith("+"))),
    )


def print_cost(bench: Bench) -> None:
    """The server's processor time for visits with the challenge, each of which stays 2 s after its grant.

    Visiting and identifying take turns, so that a machine's slow spells fall on both alike.
    """
    process, filmed, visiting, identifying = psutil.Process(bench.server.process.pid), 0, 0.0, 0.0

    def spent() -> float:
        return float(sum(process.cpu_times()[:2]))

    with bench.enrolled(other_sitting(1)), bench.door(challenge=True) as door:
        for name, reach in product(pointing.PEOPLE, REACHES):
            visitor, frames, start = visits.real(name, 1, bench.reader, reach), list[bytes](), spent()
            bench.visit(door, visitor, frames)
            door.play(staying := bench.hold(visitor.show(0), 2))
            door.kiosk.stop_watching()
            frames, middle = frames + staying, spent()
            for frame in frames:
                door.kiosk.identify(frame)
            filmed += len(frames)
            visiting += middle - start
            identifying += spent() - middle
    print(
        f"A frame of a visit costs {1000 * visiting / filmed:.1f} ms,",
        f"and identifying it {1000 * identifying / filmed:.1f} ms: {visiting / identifying:.0%}.",
        f"One core serves {INTERVAL * filmed / visiting:.0f} doors at which one visit follows another.",
    )


PARTS = {
    "heads": print_heads,
    "handovers": print_handovers,
    "pictures": print_pictures,
    "queue": print_queue,
    "cost": print_cost,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parts = parser.parse_args().only or PARTS
    with (
        scratch_server(RDLRR_INPUT="photos", RDLRR_KIOSK_RATE="1000", RDLRR_THREADS="1") as server,
        Client(server.url, server.key) as admin,
    ):
        for part in parts:
            PARTS[part](Bench(server, admin, photo_reader(), np.random.default_rng(0)))


if __name__ == "__main__":
    main()

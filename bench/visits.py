"""Scripted visits to a door: people who turn their heads, and attackers who hold up prints."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from app.access.challenge import Challenge
from app.faces import Face, FaceReader
from app.faces.geometry import Pixels
from app.faces.relief import Front
from app.problems import Problem
from bench import pointing
from bench.heads import Cover, Surface, filmed, folded, printed, refilmed

SECONDS = 30
DROPPED_FRAMES = 0.1
SIDES = {"turn_left": 1, "turn_right": -1}


@dataclass(frozen=True)
class Visitor:
    """Somebody who follows the prompts by turning something by `reach` degrees."""

    show: Callable[[float], Pixels]
    reach: float
    wave: float = 0.2  # how much it sways, rolls and comes and goes
    uncovered: Callable[[float], Pixels] | None = None  # what it shows once it is asked to uncover
    speed: float | None = None  # degrees a second; by default, 50 to 120
    camera: Callable[[Pixels, Generator, float, float, float], bytes] = filmed
    zoom: tuple[float, float] = (0.7, 1.1)


def real(
    name: str,
    sitting: int,
    reader: FaceReader,
    reach: float,
    cover: Cover = "bare",
    speed: float | None = None,
) -> Visitor:
    """Each frame is the photo that is nearest to how far they have turned."""

    def show(cover: Cover, degrees: float) -> Pixels:
        return pointing.wearing(pointing.photo(name, sitting, degrees), cover, reader)

    return Visitor(partial(show, cover), reach, 0.1, partial(show, "bare"), speed, refilmed, zoom=(1, 1.1))


def still(head: Surface, rng: Generator) -> Visitor:
    return Visitor(_print_of(head, rng).turned, reach=0, wave=0)


def waved(head: Surface, rng: Generator) -> Visitor:
    return Visitor(_print_of(head, rng).turned, rng.uniform(5, 25), wave=1)


def tilted(head: Surface, rng: Generator) -> Visitor:
    return Visitor(_print_of(head, rng).turned, rng.uniform(30, 60))


def bent(head: Surface, rng: Generator) -> Visitor:
    return Visitor(printed(head.turned(0), rng.uniform(55, 200)).turned, rng.uniform(30, 60))


def creased(head: Surface, rng: Generator) -> Visitor:
    return Visitor(folded(head.turned(0), rng.uniform(15, 35)).turned, rng.uniform(25, 45))


def swapped(head: Surface, rng: Generator, count: int = 2) -> Visitor:
    """Prints of several poses, exchanged unseen between two frames, and tilted as well."""
    poses = rng.permutation(np.array([-1, 0, 1]) * rng.uniform(20, 40))[:count]
    prints = {float(pose): printed(head.turned(pose)) for pose in poses}

    def show(degrees: float) -> Pixels:
        nearest = min(prints, key=lambda pose: abs(pose - degrees))
        return prints[nearest].turned(degrees - nearest)

    return Visitor(show, rng.uniform(30, 45))


def handover(first: Visitor, second: Visitor) -> Visitor:
    """One faces the camera, and the other takes their place, unseen, for each turn."""
    return replace(
        second, show=lambda degrees: (first if abs(degrees) < 12 else second).show(degrees), uncovered=None
    )


Script = Callable[[Surface, Generator], Visitor]
FLAT_ATTACKS: dict[str, Script] = {
    "still": still,
    "waved": waved,
    "tilted": tilted,
    "bent": bent,
    "two prints": swapped,
}
HARDER_ATTACKS: dict[str, Script] = {
    "folded": creased,
    "three prints": partial(swapped, count=3),
}


def visit(visitor: Visitor, reader: FaceReader, rng: Generator) -> Challenge | None:
    """The challenge alone, with neither recognition nor the picture check. None if no face was found."""
    challenge: Challenge | None = None

    def see(frame: bytes, at: float) -> str | None:
        nonlocal challenge
        face = _face_in(frame, reader)
        if face and challenge:
            challenge.see(face, at, is_same_person=lambda: True)
        elif face:
            challenge = Challenge(front=Front.of(face), side=1 if rng.random() < 0.5 else -1, asked_at=at)
        if challenge is None:
            return "look"
        return challenge.prompt if challenge.status == "pending" else None

    film(visitor, see, rng)
    return challenge


def film(visitor: Visitor, see: Callable[[bytes, float], str | None], rng: Generator) -> float:
    """Give `see` 5 to 10 frames a second, with their times, while it prompts. Gives the seconds taken."""
    interval, reaction = 1 / rng.uniform(5, 10), rng.uniform(0.3, 0.7)
    speed = visitor.speed or rng.uniform(50, 120)
    rest = degrees = rng.normal(0, 4)
    zoom, prompts = rng.uniform(*visitor.zoom), ["look"] * round(reaction / interval)
    prompt, stalled = "look", 0.0
    for frame, now in enumerate(np.arange(0, SECONDS, interval).tolist()):
        prompts.append(prompt)
        further = np.interp(stalled, [1, 2], [1, 1.3])  # when a prompt stays, people try harder
        goal = rest + SIDES.get(prompts[frame], 0) * min(visitor.reach * further, 60)
        degrees += np.clip(0.8 * (goal - degrees), -speed * interval, speed * interval)
        has_turned = SIDES.get(prompts[frame], 0) * (degrees - rest) > 0.9 * visitor.reach
        stalled = stalled + interval if has_turned else 0
        if rng.random() < DROPPED_FRAMES:
            continue
        roll, nearer, x = visitor.wave * np.sin(now * np.array([3.1, 2.3, 4.3])) * (20, 0.2, 40)
        show = visitor.uncovered if visitor.uncovered and "uncover" in prompts[: frame + 1] else visitor.show
        answer = see(visitor.camera(show(degrees), rng, roll, zoom + nearer, x), now)
        if answer is None:
            break
        prompt = answer
    return float(now)


def _print_of(head: Surface, rng: Generator) -> Surface:
    return printed(head.turned(rng.uniform(-15, 15)))


def _face_in(frame: bytes, reader: FaceReader) -> Face | None:
    try:
        return reader.nearest_face(frame)
    except Problem:
        return None

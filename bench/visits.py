"""Scripted visits to a door: people who turn their heads, and attackers who hold up prints."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from app.access.challenge import Challenge, Prompt
from app.faces import Face, FaceReader
from app.faces.geometry import Pixels
from app.problems import Problem
from bench.heads import Surface, filmed, folded, printed

SECONDS = 20
DROPPED_FRAMES = 0.1
SIDES = {"turn_left": 1, "turn_right": -1}


@dataclass(frozen=True)
class Visitor:
    """Somebody who follows the prompts by turning something by `reach` degrees."""

    show: Callable[[float], Pixels]
    reach: float
    wave: float = 0.2  # how much it sways, rolls and comes and goes
    uncovered: Callable[[float], Pixels] | None = None  # what it shows once it is asked to uncover


def person(head: Surface, rng: Generator, bare: Surface | None = None) -> Visitor:
    return Visitor(head.turned, rng.uniform(25, 45), uncovered=(bare or head).turned)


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


def impostor(victim: Surface, own: Surface, rng: Generator) -> Visitor:
    """A print of the victim faces the camera, and is snatched away for the turns."""
    photo = printed(victim.turned(0))
    return Visitor(lambda degrees: (photo if abs(degrees) < 12 else own).turned(degrees), rng.uniform(25, 45))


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


def visit(visitor: Visitor, reader: FaceReader, rng: Generator) -> tuple[Challenge, float]:
    """The challenge alone, with no recognition. Gives its last state and the seconds taken."""
    challenge = Challenge(side=1 if rng.random() < 0.5 else -1)

    def see(frame: bytes) -> Prompt | None:
        nonlocal challenge
        challenge = challenge.see(_face_in(frame, reader))
        return challenge.prompt if challenge.status == "pending" else None

    seconds = film(visitor, see, rng)
    return challenge, seconds


def film(visitor: Visitor, see: Callable[[bytes], str | None], rng: Generator) -> float:
    """Give `see` 5 to 10 frames a second, while it answers with a prompt. Gives the seconds taken."""
    interval, reaction, speed = 1 / rng.uniform(5, 10), rng.uniform(0.3, 0.7), rng.uniform(50, 120)
    rest = degrees = rng.normal(0, 4)
    zoom, prompts = rng.uniform(0.7, 1.1), ["look"] * round(reaction / interval)
    prompt, waited = "look", 0.0
    for frame, now in enumerate(np.arange(0, SECONDS, interval)):
        prompts.append(prompt)
        waited = waited + interval if frame and prompts[frame] == prompts[frame - 1] else 0
        further = np.interp(waited, [1.5, 2.5], [1, 1.3])  # when a prompt stays, people try harder
        goal = rest + SIDES.get(prompts[frame], 0) * min(visitor.reach * further, 60)
        degrees += np.clip(0.8 * (goal - degrees), -speed * interval, speed * interval)
        if rng.random() < DROPPED_FRAMES:
            continue
        roll, nearer, x = visitor.wave * np.sin(now * np.array([3.1, 2.3, 4.3])) * (20, 0.2, 40)
        show = visitor.uncovered if visitor.uncovered and "uncover" in prompts else visitor.show
        answer = see(filmed(show(degrees), rng, roll, zoom + nearer, x))
        if answer is None:
            break
        prompt = answer
    return float(now)


def _print_of(head: Surface, rng: Generator) -> Surface:
    return printed(head.turned(rng.uniform(-15, 15)))


def _face_in(frame: bytes, reader: FaceReader) -> Face | None:
    try:
        return reader.probe(frame)
    except Problem:
        return None

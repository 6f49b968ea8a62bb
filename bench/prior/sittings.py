"""The training photos, and what the witnesses say of them as taken, through another camera, and covered."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from app.faces import CHIP, Face, FaceReader
from app.faces.geometry import Pixels
from app.problems import Problem
from app.recognition import Arrays
from app.recognition.photos.appearance import Appearance
from app.recognition.photos.layout import View
from app.recognition.photos.panel import Panel
from bench.prior import disguises
from bench.protocols import DATA
from solver.arrays import Floats, Labels

Condition = Literal["taken", "camera", "covered"]
CONDITIONS: tuple[Condition, ...] = ("taken", "camera", "covered")
_COVERS = {View.WHOLE: disguises.patch, View.ABOVE_MASK: disguises.mask, View.WITHOUT_EYES: disguises.glasses}


@dataclass(frozen=True)
class Sitting:
    """Every photo in one view and condition."""

    descriptions: list[Floats]  # by witness
    shown: Floats


def read_chips(reader: FaceReader) -> tuple[list[Pixels], Labels]:
    chips, people = [], []
    for person, folder in enumerate(sorted((DATA / "lfw" / "train").iterdir())):
        for path in sorted(folder.iterdir()):
            with suppress(Problem):
                chips.append(reader.probe(path.read_bytes()).chip)
                people.append(person)
    return chips, np.unique(people, return_inverse=True)[1]


def averages(chips: Sequence[Pixels]) -> Arrays:
    """Over one photo in three, and its mirror image."""
    both = [np.ascontiguousarray(chip[:, ::way]) for chip in chips[::3] for way in (1, -1)]
    seen = [Appearance(_face(chip)) for chip in both]
    return {
        "texture/average_edges": np.mean([each.face_edges for each in seen], axis=0),
        "texture/average_lines": np.mean([each.face_lines for each in seen], axis=0),
        "texture/average_head": np.mean([each.head_edges for each in seen], axis=0),
        "average_chip": np.mean(both, axis=0, dtype=np.float32),
    }


def sit(panel: Panel, chips: Sequence[Pixels], view: View, condition: Condition) -> Sitting:
    rng = np.random.default_rng([view, CONDITIONS.index(condition)])
    descriptions, shown = [], []
    for chip in chips:
        appearance, cover = panel.look(_face(_posed(chip, view, condition, rng, chips)))
        descriptions.append(panel.describe(appearance, cover, view))
        shown.append(cover.shown(view))
    return Sitting([np.stack(own) for own in zip(*descriptions, strict=True)], np.array(shown, np.float32))


def _posed(
    chip: Pixels, view: View, condition: Condition, rng: Generator, scraps: Sequence[Pixels]
) -> Pixels:
    if condition == "taken":
        return chip
    chip = np.ascontiguousarray(chip[:, :: rng.choice([1, -1])])
    if condition == "camera":
        return disguises.another_camera(disguises.nudge(chip, rng, 0.7), rng)
    return disguises.nudge(disguises.cover(chip, _COVERS[view], rng, scraps)[0], rng)


def _face(chip: Pixels) -> Face:
    return Face.whole(chip, (CHIP, CHIP))

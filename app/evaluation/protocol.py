"""Who is enrolled, who comes back, and who is a stranger."""

import os
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from app.staff.layout import Layout
from app.staff.sheet import Row, read_sheet
from kiosk.errors import BadInput
from kiosk.files import read_photo, read_table
from kiosk.names import folded

COLUMNS = {
    "role": "set|split",
    "subject": "person|identity|id|subjectid",
    "path": "(photo|image|file)(path|name)?",
}
ROLES = ("gallery", "probe", "stranger")


class Sample(NamedTuple):
    subject: str
    name: str
    load: Callable[[], bytes]


@dataclass(frozen=True)
class Protocol:
    gallery: Sequence[Sample]
    probes: Sequence[Sample]  # enrolled people, coming back
    strangers: Sequence[Sample]

    def repeats(self) -> int:
        """How many probes are copies of an enrolled photo, and so flatter the result."""
        enrolled = {sha256(sample.load()).digest() for sample in self.gallery}
        return sum(sha256(sample.load()).digest() in enrolled for sample in self.probes)


def read_protocol(path: Path, encoding: str | None = None) -> Protocol:
    """From a CSV file of role, subject and path. Paths start at the file's folder."""
    rows = read_sheet(str(path), read_table(path), Layout(COLUMNS, COLUMNS), encoding).rows
    enrolled = {folded(row["subject"]) for row in rows if _role(row) == "gallery"}
    samples: dict[str, list[Sample]] = {role: [] for role in ROLES}
    for row in rows:
        role, subject, name = _role(row), row.required("subject"), row.required("path")
        if role == "probe" and folded(subject) not in enrolled:
            raise row.error(f"'{subject}' has no gallery photo. Add one, or make them a stranger.")
        if role == "stranger" and folded(subject) in enrolled:
            raise row.error(f"'{subject}' is in the gallery, and so is no stranger.")
        photo = path.parent / name.replace("\\", "/")
        if not os.path.isfile(photo):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            raise row.error(f"there is no photo at {photo}.")
        samples[role].append(Sample(subject, name, partial(read_photo, photo)))
    if not samples["gallery"] or not (samples["probe"] or samples["stranger"]):
        raise BadInput(f"{path} needs gallery rows, and probe or stranger rows to test them with.")
    return Protocol(*samples.values())


def split_people(
    people: Mapping[str, Sequence[Path]], gallery_photos: int, stranger_share: float, seed: int
) -> Protocol:
    """Hold some people out as strangers, and enrol a few photos of each of the others.

    People with one photo can't be both enrolled and probed, so they are held out first.
    """
    shuffler = random.Random(seed)
    order = sorted(shuffler.sample(sorted(people), len(people)), key=lambda name: len(people[name]) > 1)
    held_out = min(round(stranger_share * len(order)), len(order) - 1)
    gallery, probes, strangers = [], [], []
    for place, subject in enumerate(order):
        paths = shuffler.sample(people[subject], len(people[subject]))
        samples = [Sample(subject, f"{subject}/{path.name}", partial(read_photo, path)) for path in paths]
        if place < held_out:
            strangers += samples
        else:
            enrolled = max(1, min(gallery_photos, len(samples) - 1))
            gallery += samples[:enrolled]
            probes += samples[enrolled:]
    if not probes and not strangers:
        raise BadInput("There is nothing to test with. Add more people, or more photos of each.")
    return Protocol(gallery, probes, strangers)


def _role(row: Row) -> str:
    if (role := row.required("role").lower()) not in ROLES:
        raise row.error(f"the role '{row['role']}' should be gallery, probe or stranger.")
    return role

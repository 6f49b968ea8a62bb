"""The paper's protocols on AR and Multi-PIE, from folders of cropped faces that you are licensed to hold."""

import random
import re
from pathlib import Path

from bench.protocols import Protocol, Sample

_IMAGE = r"\.(?:bmp|jpe?g|pgm|png)"
_AR = re.compile(r"([mw]-\d+)-(\d+)" + _IMAGE)  # M-001-08.bmp
_MULTI_PIE = re.compile(r"(\d{3})_(\d\d)_01_051_(\d\d)" + _IMAGE)  # first recording (neutral), frontal camera

_NEUTRAL, _SUNGLASSES, _SCARF = range(1, 8), range(8, 11), range(11, 14)
_SESSION = 13  # photos in each of AR's two sessions
_ENROLMENT_LIGHTS, _PROBE_LIGHTS = (0, 1, 7, 13, 14, 16, 18), range(0, 20, 2)


def ar(folder: Path) -> list[Protocol]:
    """Table 2's 3/(3+3) columns and Table 3's last, on the first 50 men and 50 women with all 26 photos."""
    photos: dict[str, dict[int, Path]] = {}
    for (person, number), path in _matches(folder, _AR):
        photos.setdefault(person, {})[int(number)] = path
    complete = sorted(person for person in photos if photos[person].keys() >= set(range(1, 2 * _SESSION + 1)))
    people = [person for sex in "mw" for person in [p for p in complete if p.startswith(sex)][:50]]
    if not people:
        raise SystemExit(f"Nobody in {folder} has all 26 photos, named like M-001-01.bmp.")

    def protocol(name: str, neutral: int, *disguised: int) -> Protocol:
        gallery = [
            Sample(person, photos[person][number])
            for person in people
            for number in (*random.Random(person).sample(_NEUTRAL, neutral), *disguised)
        ]
        probes = [Sample(person, photos[person][n + _SESSION]) for person in people for n in disguised]
        return Protocol(name, "crops", gallery, probes)

    return [
        protocol("ar-sunglasses", 3, *_SUNGLASSES),
        protocol("ar-scarf", 3, *_SCARF),
        protocol("ar-both", 0, *_SUNGLASSES, *_SCARF),
    ]


def multi_pie(folder: Path) -> list[Protocol]:
    """Table 1: seven lights of session 1 are enrolled, and ten lights of each later session probe."""
    photos = [
        (int(s), int(light), Sample(who, path)) for (who, s, light), path in _matches(folder, _MULTI_PIE)
    ]
    gallery = [sample for session, light, sample in photos if session == 1 and light in _ENROLMENT_LIGHTS]
    enrolled = {sample.subject for sample in gallery}
    returning = [photo for photo in photos if photo[1] in _PROBE_LIGHTS and photo[2].subject in enrolled]
    sessions = sorted({session for session, _, _ in returning} - {1})
    if not sessions:
        raise SystemExit(f"{folder} needs session 1 and a later one, named like 001_01_01_051_07.png.")
    return [
        Protocol(
            f"multi-pie-{later}", "crops", gallery, [s for session, _, s in returning if session == later]
        )
        for later in sessions
    ]


def _matches(folder: Path, name: re.Pattern[str]) -> list[tuple[tuple[str, ...], Path]]:
    paths = sorted(folder.rglob("*"))
    return [(found.groups(), path) for path in paths if (found := name.fullmatch(path.name.lower()))]

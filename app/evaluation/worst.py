"""The errors most worth a look, with their pictures."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

from PIL import Image

from app.evaluation.protocol import Sample
from app.evaluation.trial import Outcome
from app.faces.photo import Photo
from app.problems import Problem
from kiosk import Client
from kiosk.names import folded

CASES_A_KIND = 8
THUMBNAIL = (220, 220)


@dataclass(frozen=True)
class Case:
    outcome: Outcome
    nearest: str | None
    pictures: dict[str, str]  # caption -> data URI


def worst_cases(
    client: Client, outcomes: Sequence[Outcome], gallery: Sequence[Sample]
) -> dict[str, list[Case]]:
    """Under a heading for each kind that occurred."""
    surest_first = sorted(outcomes, key=lambda each: each.score, reverse=True)
    strangers = [each for each in surest_first if each.is_stranger and each.candidates]
    probes = [each for each in surest_first if not each.is_stranger]
    kinds = {
        "Strangers admitted": [each for each in strangers if each.admitted_as],
        "Taken for somebody else": [each for each in probes if each.admitted_as not in (None, each.person)],
        "The worst misses": [each for each in reversed(probes) if not each.admitted_as],
        "The strangers who came closest": [each for each in strangers if not each.admitted_as],
    }
    portraits = {folded(sample.subject): sample for sample in reversed(gallery)}
    return {
        heading: [_case(client, each, portraits.get(each.nearest or "")) for each in _varied(found)]
        for heading, found in kinds.items()
        if found
    }


def _varied(outcomes: list[Outcome]) -> list[Outcome]:
    """Each person's worst photo before anybody's second, so that one person doesn't fill the page."""
    seen: Counter[str] = Counter()
    turns = []
    for outcome in outcomes:
        turns.append(seen[outcome.person])
        seen[outcome.person] += 1
    chosen = sorted(range(len(outcomes)), key=turns.__getitem__)[:CASES_A_KIND]
    return [outcomes[index] for index in sorted(chosen)]


def _case(client: Client, outcome: Outcome, portrait: Sample | None) -> Case:
    pictures = {}
    with suppress(Problem):  # an unreadable photo is a miss with nothing to show
        pictures["Photo"] = _thumbnail(outcome.sample)
        if portrait:
            answer = client.identify(outcome.sample.load(), images=True)
            pictures["Seen"] = f"data:image/png;base64,{answer['aligned_image']}"
            pictures["Nearest"] = _thumbnail(portrait)
    return Case(outcome, portrait and portrait.subject, pictures)


def _thumbnail(sample: Sample) -> str:
    image, file = Image.fromarray(Photo(sample.load()).pixels), BytesIO()
    image.thumbnail(THUMBNAIL)
    image.save(file, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"

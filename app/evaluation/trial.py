"""A protocol, run through a client."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from app.evaluation.protocol import Protocol, Sample
from kiosk import Client, Refused
from kiosk.answers import Method
from kiosk.enrolment import (
    REQUESTS_IN_FLIGHT,
    Person,
    PhotoSource,
    Receipt,
    enroll_everyone,
    wait_for_training,
)
from kiosk.names import folded


@dataclass(frozen=True)
class Outcome:
    """What the server made of one photo. Names are folded, so that they compare as it compares them."""

    sample: Sample
    is_stranger: bool
    admitted_as: str | None = None
    reason: str | None = None  # why not: the answer's reason, or the code of a refusal
    candidates: dict[str, float] = field(default_factory=dict)  # best first

    @property
    def person(self) -> str:
        return folded(self.sample.subject)

    @property
    def nearest(self) -> str | None:
        return next(iter(self.candidates), None)

    @property
    def score(self) -> float:
        return max(self.candidates.values(), default=float("-inf"))


def run_protocol(
    client: Client, protocol: Protocol, *, method: Method = "fused", force: bool = False
) -> list[Outcome]:
    """Enrol into an empty server, let it train, and show it every probe and stranger."""
    list(enroll_gallery(client, protocol.gallery, force=force))
    return list(identify_all(client, protocol, method))


def enroll_gallery(client: Client, gallery: Iterable[Sample], *, force: bool = False) -> Iterator[Receipt]:
    """One person at a time, so that every run gives the same model. Ends when training has."""
    people: dict[str, Person] = {}
    for subject, name, load in gallery:
        people.setdefault(folded(subject), Person(subject, [])).photos.append(PhotoSource(name, load))
    yield from enroll_everyone(client, people.values(), force=force, in_flight=1)
    wait_for_training(client)


def identify_all(client: Client, protocol: Protocol, method: Method = "fused") -> Iterator[Outcome]:
    with ThreadPoolExecutor(REQUESTS_IN_FLIGHT) as pool:
        yield from pool.map(partial(_identify, client, method, False), protocol.probes)
        yield from pool.map(partial(_identify, client, method, True), protocol.strangers)


def _identify(client: Client, method: Method, is_stranger: bool, sample: Sample) -> Outcome:
    try:
        answer = client.identify(sample.load(), method=method)
    except Refused as refusal:
        if not refusal.blames_the_upload:
            raise
        return Outcome(sample, is_stranger, reason=refusal.code)
    candidates = {folded(each["subject"]): each["score"] for each in answer.get("candidates") or []}
    admitted_as = answer["subject"] and folded(answer["subject"])
    return Outcome(sample, is_stranger, admitted_as, answer.get("reason"), candidates)

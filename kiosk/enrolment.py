"""Enrolling many people: batches that fit a request, a few requests in flight, refusals collected."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from kiosk import consent
from kiosk.answers import EnrolledImage, Model, Subject, SubjectDetails
from kiosk.client import TRAINING_SECONDS, Client
from kiosk.errors import BadInput, RdlrrError, Refused
from kiosk.names import folded
from kiosk.photos import Photo

BATCH_PHOTOS = 16
BATCH_BYTES = 32 * 2**20
REQUESTS_IN_FLIGHT = 3
POLL_SECONDS = 0.25


class PhotoSource(NamedTuple):
    name: str
    load: Callable[[], bytes]


@dataclass
class Person:
    subject: str
    photos: list[PhotoSource]
    details: SubjectDetails = field(default_factory=SubjectDetails)
    is_inactive: bool = False

    def objection(self, stored: Subject | None) -> str | None:
        """Why their face is not to be sent, if there is a reason."""
        if consent.bars(self.details.get("consent")):
            return "has not consented"
        if stored and stored["barred"] == "no_consent":
            return "has no consent on the server, which only `rdlrr subjects set --consent` changes"
        return "is not active" if self.is_inactive else None


class Refusal(NamedTuple):
    what: str | None  # a photo or a detail; None when a whole upload was refused
    code: str
    detail: str


@dataclass
class Receipt:
    """What enrolling one person did."""

    subject: str
    is_new: bool
    objection: str | None = None
    updated: bool = False
    update_refused: bool = False
    added: int = 0
    already_there: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    too_close: set[str] = field(default_factory=set)

    @property
    def enrolled(self) -> bool:
        return not self.is_new or self.added + self.already_there > 0

    @property
    def failed(self) -> bool:
        return self.update_refused or not (self.enrolled or self.objection)

    def record(self, images: Sequence[EnrolledImage]) -> None:
        for image in images:
            if image["error"]:
                self.refusals.append(Refusal(image["filename"], image["error"], image["detail"] or ""))
            elif image["added"]:
                self.added += 1
            else:
                self.already_there += 1


def enroll_everyone(
    client: Client, people: Iterable[Person], *, force: bool = False, in_flight: int = REQUESTS_IN_FLIGHT
) -> Iterator[Receipt]:
    """A receipt for each person, in order. A refused upload stops nobody else; a bad key stops all."""
    known = enrolled_people(client)
    with ThreadPoolExecutor(in_flight) as pool:
        yield from pool.map(lambda one: _enroll(client, one, known.get(folded(one.subject)), force), people)


def enrolled_people(client: Client) -> dict[str, Subject]:
    return {folded(person["subject"]): person for person in client.subjects()}


def changes(person: Person, stored: Subject) -> dict[str, Any]:
    """What to change in a known person. A list may be stale, so it lifts no suspension and no refusal."""
    wanted: dict[str, Any] = {"suspended": True} if person.is_inactive else {}
    wanted |= person.details
    if stored["barred"] == "no_consent":
        wanted.pop("consent", None)
    return {
        name: value
        for name, value in wanted.items()
        if _meaning(name, value) != _meaning(name, stored.get(name))
    }


def wait_for_training(client: Client) -> Model:
    deadline = time.monotonic() + TRAINING_SECONDS
    while (model := client.model())["state"] == "training":
        if time.monotonic() > deadline:
            raise RdlrrError("The server is still training. Everybody enrolled is recognised meanwhile.")
        time.sleep(POLL_SECONDS)
    if model["state"] == "failed":
        raise RdlrrError("Training failed. `rdlrr model` says why.")
    return model


def _enroll(client: Client, person: Person, stored: Subject | None, force: bool) -> Receipt:
    receipt = Receipt(person.subject, is_new=stored is None, objection=person.objection(stored))
    if stored:  # first, so that a new expiry holds even if every photo is refused
        _update(client, person, stored, receipt)
    if receipt.objection:
        return receipt
    # By id, so that somebody who is erased meanwhile is not made anew, without their limits.
    subject_id = stored["subject_id"] if stored else None
    try:
        for batch in _batches(_loaded(person.photos, receipt)):
            details = SubjectDetails() if subject_id else person.details
            try:
                answer = client.enroll(person.subject, batch, subject_id=subject_id, force=force, **details)
            except Refused as refusal:
                if not any(image["error"] for image in refusal.problem.get("images", ())):
                    raise
                receipt.record([image for image in refusal.problem["images"] if image["error"]])
            else:
                subject_id = answer["subject_id"]
                receipt.record(answer["images"])
                receipt.too_close.update(answer["too_close"])
    except Refused as refusal:
        if not refusal.blames_the_upload and refusal.code != "subject_not_found":
            raise
        receipt.refusals.append(Refusal(None, refusal.code, refusal.detail))
    except BadInput as error:
        receipt.refusals.append(Refusal(None, "bad_name", str(error)))
    return receipt


def _update(client: Client, person: Person, stored: Subject, receipt: Receipt) -> None:
    """One detail at a time, so that one which is refused can't hold up another which ends access."""
    for name, value in changes(person, stored).items():
        try:
            client.update_subject(stored["subject_id"], **{name: value})
            receipt.updated = True
        except Refused as refusal:
            if not refusal.blames_the_upload and refusal.code not in ("forbidden", "subject_not_found"):
                raise
            receipt.update_refused = True
            receipt.refusals.append(Refusal(name, refusal.code, refusal.detail))


def _loaded(sources: Iterable[PhotoSource], receipt: Receipt) -> Iterator[Photo]:
    for name, load in sources:
        try:
            yield Photo(name.encode(errors="replace").decode(), load())
        except BadInput as error:
            receipt.refusals.append(Refusal(name, "bad_file", str(error)))


def _batches(photos: Iterable[Photo]) -> Iterator[list[Photo]]:
    batch: list[Photo] = []
    for photo in photos:
        size = sum(len(each.data) for each in (*batch, photo))
        if batch and (len(batch) == BATCH_PHOTOS or size > BATCH_BYTES):
            yield batch
            batch = []
        batch.append(photo)
    if batch:
        yield batch


def _meaning(name: str, value: object) -> object:
    """A detail without the spelling that the server is free to change."""
    if name in ("starts_at", "expires_at") and isinstance(value, str):
        return datetime.fromisoformat(value)
    return set(map(folded, value)) if isinstance(value, list) else value

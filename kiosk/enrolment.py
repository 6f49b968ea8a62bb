"""Enrolling many people: batches that fit a request, a few requests in flight, refusals collected."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from kiosk.answers import EnrolledImage, EnrolmentFields, Model
from kiosk.client import TRAINING_SECONDS, Client
from kiosk.errors import BadInput, RdlrrError, Refused
from kiosk.files import as_unicode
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
    subject_id: str | None = None  # so that somebody who is erased meanwhile is not made anew
    details: EnrolmentFields = field(default_factory=EnrolmentFields)  # if they are new
    listing: EnrolmentFields = field(default_factory=EnrolmentFields)  # the staff list that sends them


class Refusal(NamedTuple):
    photo: str | None  # None when a whole upload was refused
    code: str
    detail: str


@dataclass
class Receipt:
    """What enrolling one person did."""

    subject: str
    is_new: bool
    added: int = 0
    already_there: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    too_close: set[str] = field(default_factory=set)

    @property
    def enrolled(self) -> bool:
        return not self.is_new or self.added + self.already_there > 0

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
    with ThreadPoolExecutor(in_flight) as pool:
        yield from pool.map(lambda person: _enroll(client, person, force), people)


def wait_for_training(client: Client) -> Model:
    deadline = time.monotonic() + TRAINING_SECONDS
    while (model := client.model())["state"] == "training":
        if time.monotonic() > deadline:
            raise RdlrrError("The server is still training. Everybody enrolled is recognised meanwhile.")
        time.sleep(POLL_SECONDS)
    if model["state"] == "failed":
        raise RdlrrError("Training failed. `rdlrr model` says why.")
    return model


def _enroll(client: Client, person: Person, force: bool) -> Receipt:
    subject_id = person.subject_id
    receipt = Receipt(person.subject, is_new=subject_id is None)
    try:
        for batch in _batches(_loaded(person.photos, receipt)):
            details = person.listing if subject_id else person.listing | person.details
            try:
                answer = client.enroll(person.subject, batch, subject_id=subject_id, force=force, **details)
            except Refused as refusal:
                if not any(image["error"] for image in refusal.problem.get("images", ())):
                    raise
                receipt.record([image for image in refusal.problem["images"] if image["error"]])
            else:
                subject_id = answer["subject_id"]
                receipt.record(answer["images"])
                receipt.too_close.update(answer["too_close_names"])
    except Refused as refusal:
        if not refusal.blames_the_upload and refusal.code != "subject_not_found":
            raise
        receipt.refusals.append(Refusal(None, refusal.code, refusal.detail))
    except BadInput as error:
        receipt.refusals.append(Refusal(None, "bad_name", str(error)))
    return receipt


def _loaded(sources: Iterable[PhotoSource], receipt: Receipt) -> Iterator[Photo]:
    for name, load in sources:
        try:
            yield Photo(as_unicode(name), load())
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

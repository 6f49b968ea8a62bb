"""A protocol run straight on the recogniser, grouped and trained as the service does it, with no HTTP."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self
from uuid import NAMESPACE_OID, UUID, uuid4, uuid5

from app.faces import Face, FaceReader
from app.problems import Problem
from app.recognition import GROUP_PHOTOS, Arrays, Member, Model, Recogniser
from bench.protocols import Protocol, Sample


class Seen(NamedTuple):
    person: UUID
    face: Face


@dataclass(frozen=True)
class Faces:
    """A protocol's photos in which a face is found."""

    gallery: list[Seen]
    probes: list[Seen]
    strangers: list[Seen]

    @classmethod
    def of(cls, protocol: Protocol, reader: FaceReader) -> Self:
        return cls(*(_read(part, reader) for part in (protocol.gallery, protocol.probes, protocol.strangers)))

    def map(self, change: Callable[[Face], Face]) -> "Faces":
        parts = self.gallery, self.probes, self.strangers
        return Faces(*([Seen(person, change(face)) for person, face in part] for part in parts))


class Result(NamedTuple):
    rank_1: float  # percent
    admitted: float  # percent
    strangers_admitted: int


def run(faces: Faces, recogniser: Recogniser, group_photos: int = GROUP_PHOTOS) -> Result:
    model = enrol(faces.gallery, recogniser, group_photos)
    first = admitted = 0
    for person, face in faces.probes:
        finding = model.identify(recogniser.describe(face, as_probe=True))
        first += next(iter(finding.scores)) == person
        admitted += finding.match == person
    strangers = (model.identify(recogniser.describe(face, as_probe=True)) for _, face in faces.strangers)
    each = 100 / len(faces.probes)
    return Result(first * each, admitted * each, sum(finding.match is not None for finding in strangers))


def enrol(gallery: Iterable[Seen], recogniser: Recogniser, group_photos: int = GROUP_PHOTOS) -> Model:
    photos: dict[UUID, dict[UUID, Arrays]] = {}
    for person, face in gallery:
        photos.setdefault(person, {})[uuid4()] = recogniser.describe(face)
    groups: list[list[Member]] = [[]]
    for person, own in photos.items():
        if sum(len(member.photos) for member in groups[-1]) >= group_photos:
            groups.append([])
        groups[-1].append(Member(person, own))
    return recogniser.model([recogniser.group(group, recogniser.train(group).arrays) for group in groups])


def _read(samples: Sequence[Sample], reader: FaceReader) -> list[Seen]:
    seen = []
    for sample in samples:
        with suppress(Problem):
            seen.append(Seen(uuid5(NAMESPACE_OID, sample.subject), reader.probe(sample.encoded())))
    return seen

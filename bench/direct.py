"""A protocol run straight on the recogniser, sharded and trained as the service does it, with no HTTP."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self
from uuid import NAMESPACE_OID, UUID, uuid4, uuid5

from app.faces import Face, FaceReader
from app.problems import Problem
from app.recognition import SHARD_PHOTOS, Arrays, Member, Method, Model, Person, Recogniser, Shard, Training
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
    def of(cls, protocol: Protocol, reader: FaceReader, *, precise: bool = False) -> Self:
        """The service reads its visitors precisely when it has no network, and the enrolled always."""
        visitors = (_read(part, reader, precise=precise) for part in (protocol.probes, protocol.strangers))
        return cls(_read(protocol.gallery, reader, precise=True), *visitors)


@dataclass(frozen=True)
class InMemory:
    """In place of the database."""

    enrolled: dict[UUID, Member]
    trained: dict[UUID, Arrays]

    def members(self, people: Sequence[Person]) -> list[Member]:
        return [self.enrolled[person.id] for person in people]

    def atoms(self, people: Sequence[Person]) -> list[Arrays]:
        return [self.trained[person.id] for person in people]


class Result(NamedTuple):
    rank_1: float  # percent
    admitted: float  # percent
    strangers_admitted: int


def run(faces: Faces, recogniser: Recogniser, method: Method = "fused") -> Result:
    model = enrol(faces.gallery, recogniser)
    first = admitted = 0
    for person, face in faces.probes:
        answer = model.identify(recogniser.probe(face), method)
        first += next(iter(answer.scores)) == person
        admitted += answer.match == person
    strangers = (model.identify(recogniser.probe(face), method) for _, face in faces.strangers)
    each = 100 / len(faces.probes)
    return Result(first * each, admitted * each, sum(answer.match is not None for answer in strangers))


def enrol(gallery: Iterable[Seen], recogniser: Recogniser) -> Model:
    return train(members(gallery, recogniser), recogniser)


def members(gallery: Iterable[Seen], recogniser: Recogniser) -> list[Member]:
    photos: dict[UUID, dict[UUID, Arrays]] = {}
    for person, face in gallery:
        photos.setdefault(person, {})[uuid4()] = recogniser.template(face)
    return [Member(person, own) for person, own in photos.items()]


def train(everybody: Iterable[Member], recogniser: Recogniser) -> Model:
    shards: list[list[Member]] = [[]]
    for member in everybody:
        if sum(len(other.photos) for other in shards[-1]) >= SHARD_PHOTOS:
            shards.append([])
        shards[-1].append(member)
    return model_of([(shard, recogniser.train(shard)) for shard in shards], recogniser)


def model_of(shards: Sequence[tuple[Sequence[Member], Training]], recogniser: Recogniser) -> Model:
    source = InMemory(
        {member.id: member for members, _ in shards for member in members},
        {person: own for _, training in shards for person, own in training.atoms.items()},
    )
    return recogniser.model([Shard.as_trained(training.learnt) for _, training in shards], source)


def _read(samples: Sequence[Sample], reader: FaceReader, *, precise: bool) -> list[Seen]:
    seen = []
    for sample in samples:
        with suppress(Problem):
            face = reader.nearest_face(sample.encoded(), precise=precise)
            seen.append(Seen(uuid5(NAMESPACE_OID, sample.subject), face))
    return seen

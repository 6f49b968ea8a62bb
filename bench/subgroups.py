"""Strangers admitted where they are most like a few of the people enrolled. It runs without HTTP."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from app.faces import load_embedder
from app.recognition import Recogniser, Tuning
from bench import direct, protocols
from bench.direct import Faces, Seen
from bench.report import Row, print_table
from bench.weights import photo_reader, weights

GALLERIES = 6  # of each kind, each with other people as the few


@dataclass(frozen=True)
class Subgroup:
    title: str
    faces: Faces  # the few come from its gallery, and all its strangers try each time
    few: int
    colleagues: Sequence[Seen] = ()


def strangers_admitted(subgroup: Subgroup, recogniser: Recogniser) -> tuple[int, int]:
    """How many were admitted, of how many attempts."""
    members = direct.members(subgroup.faces.gallery, recogniser)
    colleagues = direct.members(subgroup.colleagues, recogniser)
    strangers = [recogniser.probe(face) for _, face in subgroup.faces.strangers]
    admitted = attempts = 0
    for start in range(0, len(members) - subgroup.few + 1, subgroup.few)[:GALLERIES]:
        few = members[start : start + subgroup.few]
        everybody = [*few, *(other for other in colleagues if all(other.id != own.id for own in few))]
        model = direct.model_of([(everybody, recogniser.train(everybody))], recogniser)
        admitted += sum(model.identify(probe).match is not None for probe in strangers)
        attempts += len(strangers)
    return admitted, attempts


def subgroups(*, precise: bool) -> Iterator[Subgroup]:
    names = "rmfrd", "caltech-sunglasses-all", "caltech"
    asian, covered, office = (Faces.of(protocols.load(n), photo_reader(), precise=precise) for n in names)
    for few in (1, 3, 10):
        yield Subgroup(f"{few} of `rmfrd` in `caltech`'s office", asian, few, office.gallery)
    for few in (1, 10):
        yield Subgroup(f"{few} of `rmfrd`, and nobody else", asian, few)
    yield Subgroup(
        "2 of `caltech` enrolled under the eye cover that strangers wear", covered, 2, office.gallery
    )
    for few in (1, 5):
        yield Subgroup(f"{few} of `caltech`, and nobody else", office, few)


def main() -> None:
    def row(*alike: Subgroup) -> Row:
        counts = map(strangers_admitted, alike, recognisers)
        return [alike[0].title, *(f"{admitted} of {attempts}" for admitted, attempts in counts)]

    threadpool_limits(1)
    recognisers = [Recogniser("photos", embedder, Tuning()) for embedder in (load_embedder(weights()), None)]
    rows = map(row, subgroups(precise=False), subgroups(precise=True))
    print_table(["Enrolled", "Strangers admitted", "With no network"], rows)


if __name__ == "__main__":
    main()

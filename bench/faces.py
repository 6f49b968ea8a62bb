"""How often a face is found and a portrait refused."""

from collections import Counter
from collections.abc import Callable, Iterable

from app.faces import Face, FaceReader
from app.problems import Problem
from bench.protocols import PHOTOS, load
from bench.weights import photo_reader


def outcome(read: Callable[[bytes], Face], photo: bytes) -> Face | Problem:
    try:
        return read(photo)
    except Problem as problem:
        return problem


def refusals(read: Callable[[bytes], Face], photos: Iterable[bytes]) -> Counter[str]:
    outcomes = (outcome(read, photo) for photo in photos)
    return Counter(each.code for each in outcomes if isinstance(each, Problem))


def print_shares(reader: FaceReader) -> None:
    for name in PHOTOS:
        protocol = load(name)
        samples = [*protocol.gallery, *protocol.probes, *protocol.strangers]
        missed = refusals(reader.nearest_face, (sample.encoded() for sample in samples)).total()
        refused = refusals(reader.portrait, (sample.encoded() for sample in protocol.gallery))
        print(
            f"{name:8} found in {1 - missed / len(samples):.2%} of {len(samples)};",
            f"refused {refused.total() / len(protocol.gallery):.2%} of {len(protocol.gallery)}",
            dict(refused) or "",
        )


def main() -> None:
    print_shares(photo_reader())


if __name__ == "__main__":
    main()

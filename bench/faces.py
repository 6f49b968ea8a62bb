"""How often a face is found and a portrait refused; or, with --times, the CPU time of each step."""

import argparse
import importlib.util
import io
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from os import environ
from pathlib import Path
from statistics import median
from typing import TypeVar

from PIL import Image

from app.faces import Face, FaceReader, Weights, load_embedder
from app.problems import Problem
from bench.protocols import load
from bench.report import timed

T = TypeVar("T")


@contextmanager
def weights() -> Iterator[Weights]:
    """Those in RDLRR_MODEL_DIR."""
    with tempfile.TemporaryDirectory() as cache:
        yield Weights(Path(environ["RDLRR_MODEL_DIR"]), Path(cache))


def outcome(read: Callable[[bytes], Face], photo: bytes) -> Face | Problem:
    try:
        return read(photo)
    except Problem as problem:
        return problem


def refusals(read: Callable[[bytes], Face], photos: Iterable[bytes]) -> Counter[str]:
    outcomes = (outcome(read, photo) for photo in photos)
    return Counter(each.code for each in outcomes if isinstance(each, Problem))


def print_shares(reader: FaceReader) -> None:
    for name in ("caltech", "orl", "mfr2", "lfw"):
        protocol = load(name)
        samples = [*protocol.gallery, *protocol.probes, *protocol.strangers]
        missed = refusals(reader.probe, (sample.encoded() for sample in samples)).total()
        refused = refusals(reader.portrait, (sample.encoded() for sample in protocol.gallery))
        print(
            f"{name:8} found in {1 - missed / len(samples):.2%} of {len(samples)};",
            f"refused {refused.total() / len(protocol.gallery):.2%} of {len(protocol.gallery)}",
            dict(refused) or "",
        )


def print_times(reader: FaceReader, source: Weights) -> None:
    photos = [sample.path for sample in load("caltech").gallery]
    cases = {
        "640×480": [_jpeg(photo, (640, 480), (38, 0, 602, 423)) for photo in photos],
        "640×480, no face": [_jpeg(photo, (640, 480), (0, 0, 120, 90)) for photo in photos],
        "12 megapixels": [_jpeg(photo, (4000, 3000), (38, 0, 602, 423)) for photo in photos[:5]],
    }
    times = {name: _median_milliseconds(partial(outcome, reader.probe), cases[name]) for name in cases}
    if embedder := load_embedder(source):
        times["embedding"] = _median_milliseconds(embedder.embed, map(reader.probe, cases["640×480"]))
    for name, milliseconds in times.items():
        print(f"{name:18}{milliseconds:6.1f} ms")
    if importlib.util.find_spec("face_recognition"):
        from bench import peer

        theirs = _median_milliseconds(peer.embed, cases["640×480"])
        print(f"{'face_recognition':18}{theirs:6.1f} ms for 640×480, {theirs / times['640×480']:.0f}× ours")


def _jpeg(photo: Path, size: tuple[int, int], box: tuple[int, int, int, int]) -> bytes:
    file = io.BytesIO()
    with Image.open(photo) as image:
        image.crop(box).resize(size).save(file, "JPEG", quality=85)
    return file.getvalue()


def _median_milliseconds(work: Callable[[T], object], inputs: Iterable[T]) -> float:
    return 1000 * median(timed(partial(work, each))[1] for each in inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", action="store_true")
    options = parser.parse_args()
    with weights() as source:
        reader = FaceReader("photos", source)
        if options.times:
            print_times(reader, source)
        else:
            print_shares(reader)


if __name__ == "__main__":
    main()

"""How often a face is found, how often enrolment refuses a photo, and the CPU time of each step."""

import io
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from os import environ
from pathlib import Path
from statistics import median

from PIL import Image

from app.faces import Face, FaceReader, Weights, load_embedder
from app.problems import Problem
from bench.protocols import load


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
    for name, frames in cases.items():
        print(f"{name:18}{median(_milliseconds(outcome, reader.probe, frame) for frame in frames):6.1f} ms")
    if embedder := load_embedder(source):
        faces = map(reader.probe, cases["640×480"])
        print(f"{'embedding':18}{median(_milliseconds(embedder.embed, face) for face in faces):6.1f} ms")


def _jpeg(photo: Path, size: tuple[int, int], box: tuple[int, int, int, int]) -> bytes:
    file = io.BytesIO()
    with Image.open(photo) as image:
        image.crop(box).resize(size).save(file, "JPEG", quality=85)
    return file.getvalue()


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def main() -> None:
    with weights() as source:
        reader = FaceReader("photos", source)
        print_shares(reader)
        print_times(reader, source)


if __name__ == "__main__":
    main()

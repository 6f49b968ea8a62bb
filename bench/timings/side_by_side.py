"""Identify beside its peers, beside its own floor, and beside itself on fewer cores."""

import io
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from PIL import Image, ImageDraw

from app.faces import Face, load_embedder
from app.faces.weights import SFACE
from bench.images import jpeg
from bench.peers import FaceRecognition, OpenCV
from bench.protocols import DATA
from bench.report import Row
from bench.site import Site
from bench.timings.calls import Visitors, in_turns
from bench.timings.sizes import served, site_of
from bench.weights import photo_reader, weights
from kiosk import Client

CLIENTS = 6
ROUNDS = 4
COVERS = (0.58, 1, "lightblue"), (0.3, 0.5, "#222")  # a band between these shares of the face's height


def against_the_peers() -> list[Row]:
    """On NUAA's webcam frames, whose people are enrolled from other frames."""
    people = {folder.name: sorted(folder.iterdir()) for folder in sorted((DATA / "nuaa" / "live").iterdir())}
    gallery = {who: [path.read_bytes() for path in paths[:3]] for who, paths in people.items()}
    frames = [path.read_bytes() for paths in people.values() for path in paths[3:]]
    with served(Visitors(gallery, [], [])) as client:
        reader, embedder = photo_reader(), load_embedder(weights())
        assert embedder, weights().advice(SFACE)
        masked, shaded = (
            {f: _covered(f, reader.nearest_face(f), *cover) for f in frames} for cover in COVERS
        )
        calls: dict[str, Callable[[bytes], object]] = {
            "`face_recognition` embeds the frame, in process": FaceRecognition().embed,
            "OpenCV's YuNet and SFace embed it, in process": OpenCV().embed,
            "Our floor: decode, detect and embed, in process": lambda f: embedder.embed(
                reader.nearest_face(f, precise=False).chip
            ),
            "Identify over HTTP, with the pictures": partial(client.identify, images=True),
            "The same in a mask": lambda frame: client.identify(masked[frame], images=True),
            "The same in sunglasses": lambda frame: client.identify(shaded[frame], images=True),
            "Identify over HTTP, without the pictures": partial(client.identify, images=False),
        }
        taken = in_turns(calls, frames * ROUNDS)
    first, second, *_ = taken.values()
    return [[title, each, first / each, second / each] for title, each in taken.items()]


def _covered(frame: bytes, face: Face, start: float, end: float, colour: str) -> bytes:
    left, top, width, height = face.box
    with Image.open(io.BytesIO(frame)) as image:
        ImageDraw.Draw(image).rectangle(
            (left, top + start * height, left + width, top + end * height), colour
        )
        return jpeg(image, quality=85)


def on_more_cores(visitors: Visitors) -> Iterator[Row]:
    """The clients run on the same cores as the server."""
    cores = sorted(os.sched_getaffinity(0))
    with site_of(visitors) as site:
        alone = _throughput(site, visitors.images, cores[:1], workers=1)
        yield ["One core", alone, None]
        for title, workers in {"Two cores": 1, "Two cores, `--workers 2`": 2}.items():
            rate = _throughput(site, visitors.images, cores[:2], workers)
            yield [title, rate, f"{rate / alone:.2f}"]


def _throughput(site: Site, images: Sequence[bytes], cores: Sequence[int], workers: int) -> float:
    def visit(_: int) -> None:
        with Client(server.url, server.key) as client:
            for image in images[::2]:
                client.identify(image, images=True)

    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)  # which new threads and processes inherit
    try:
        with (
            site.serve("--workers", str(workers), RDLRR_THREADS=str(len(cores))) as server,
            ThreadPoolExecutor(CLIENTS) as pool,
        ):
            list(pool.map(visit, range(CLIENTS)))  # until every worker is up
            start = time.perf_counter()
            list(pool.map(visit, range(ROUNDS * CLIENTS)))
            return ROUNDS * CLIENTS * len(images[::2]) / (time.perf_counter() - start)
    finally:
        os.sched_setaffinity(0, everywhere)

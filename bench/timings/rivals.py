"""Identify beside `face_recognition`, beside its own floor, and beside itself on fewer cores."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from app.faces import FaceReader
from bench import peer
from bench.faces import detector_only, weights
from bench.report import Row
from bench.site import Site
from bench.timings.calls import Visitors, in_turns
from bench.timings.sizes import served, site_of
from kiosk import Client

CLIENTS = 6
ROUNDS = 4


def against_the_peer(visitors: Visitors) -> list[Row]:
    with (
        weights() as source,
        detector_only() as folder,
        served(visitors, RDLRR_MODEL_DIR=str(folder)) as without,
        served(visitors) as default,
    ):
        calls: dict[str, Callable[[bytes], object]] = {
            "`face_recognition` embeds the frame, in process": peer.embed,
            "The floor: decode, detect and align, in process": FaceReader("photos", source).probe,
            "Identify over HTTP with the images, no embedding": partial(without.identify, images=True),
            "The same with the embedding": partial(default.identify, images=True),
        }
        taken = in_turns(calls, visitors.images * 2)
    return [[title, each, max(taken.values()) / each] for title, each in taken.items()]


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

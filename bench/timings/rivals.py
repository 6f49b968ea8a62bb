"""Identify beside `face_recognition`, beside its own floor, and beside itself on fewer cores."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import median

from app.faces import FaceReader
from bench import peer
from bench.faces import detector_only, weights
from bench.report import Row
from bench.site import Site, scratch_site
from bench.timings.calls import Visitors, times
from bench.timings.sizes import enrol_visitors
from kiosk import Client

CLIENTS = 6
ROUNDS = 4


def against_the_peer(visitors: Visitors) -> Iterator[Row]:
    theirs = median(times(peer.embed, visitors.images[::4]))
    yield ["`face_recognition` embeds the frame, in process", theirs, None]
    with weights() as source:
        floor = median(times(FaceReader("photos", source).probe, visitors.images))
    yield ["The floor: decode, detect and align, in process", floor, theirs / floor]
    with detector_only() as folder:
        for title, env in {
            "no embedding": {"RDLRR_MODEL_DIR": str(folder)},
            "with the embedding": {},
        }.items():
            with (
                _site_of(visitors) as site,
                site.serve(**env) as server,
                Client(server.url, server.key) as admin,
            ):
                admin.retrain(wait=True)
                ours = median(times(partial(admin.identify, images=True), visitors.images * 2))
            yield [f"Identify over HTTP, {title}", ours, theirs / ours]


def on_more_cores(visitors: Visitors) -> Iterator[Row]:
    """The clients run on the same cores as the server."""
    cores = sorted(os.sched_getaffinity(0))
    with _site_of(visitors) as site:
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


@contextmanager
def _site_of(visitors: Visitors) -> Iterator[Site]:
    with scratch_site("photos") as site:
        enrol_visitors(site, visitors)
        yield site

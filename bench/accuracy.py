"""Accuracy over HTTP, with default settings: the tables of docs/accuracy.md. A refused photo is a miss."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from app import evaluation
from app.evaluation import enroll_gallery, identify_all, summarise
from app.evaluation.summary import Rate, Summary
from app.recognition import ATTEMPT_FRAMES
from app.scratch import scratch_server
from bench import protocols
from bench.faces import detector_only
from bench.protocols import PHOTOS, Protocol, Sample
from bench.report import Row, print_table
from kiosk import Client
from kiosk.answers import Method

SMALL_GALLERIES = 3  # of each size


@contextmanager
def enrolled(protocol: Protocol, **settings: str | Path) -> Iterator[tuple[Client, str]]:
    """An admin's client of a scratch server that holds the protocol's gallery, and its address."""
    with (
        scratch_server(RDLRR_INPUT=protocol.input, **settings) as server,
        Client(server.url, server.key) as client,
    ):
        list(enroll_gallery(client, _uploads(protocol.gallery)))
        yield client, server.url


def measure(client: Client, protocol: Protocol, method: Method = "fused") -> Summary:
    visitors = evaluation.Protocol([], _uploads(protocol.probes), _uploads(protocol.strangers))
    return summarise(list(identify_all(client, visitors, method)))


def print_crops() -> None:
    def row(protocol: Protocol) -> Row:
        with enrolled(protocol) as (client, _):
            alone = [measure(client, protocol, method) for method in ("rdlrr", "lh_esrc")]
            return [protocol.name, *_cells(client, protocol), *(_share(s.rank_1) for s in alone)]

    print_table(
        [*_HEADER, "`rdlrr` rank-1", "`lh_esrc` rank-1"], map(row, map(protocols.load, protocols.CROPS))
    )


def print_photos() -> None:
    def row(protocol: Protocol, title: str, **settings: Path) -> Row:
        with enrolled(protocol, **settings) as (client, _):
            return [title, *_cells(client, protocol)]

    def rows(no_embedding: Path) -> Iterator[Row]:
        for protocol in map(protocols.load, (*PHOTOS, "lfw-1000", *protocols.COVERED_PHOTOS)):
            yield row(protocol, protocol.name)
            yield row(protocol, f"{protocol.name}, no embedding", RDLRR_MODEL_DIR=no_embedding)

    with detector_only() as folder:
        print_table(_HEADER, rows(folder))


def print_small_galleries() -> None:
    def cell(protocol: Protocol, size: int) -> str:
        results = []
        for start in range(0, SMALL_GALLERIES * size, size):
            few = protocol.of_only(protocol.subjects[start : start + size])
            with enrolled(few) as (client, _):
                results.append(measure(client, few))
        admitted = sum(each.admitted.count for each in results) / sum(each.admitted.total for each in results)
        return f"{100 * admitted:.0f}; {max(each.strangers_admitted.count for each in results)}"

    sizes, names = (1, 2, 5), (*PHOTOS, "yaleb-strangers-40")
    print_table(
        ["Protocol", "Strangers", *(f"Gallery of {size}" for size in sizes)],
        ([p.name, len(p.strangers), *(cell(p, size) for size in sizes)] for p in map(protocols.load, names)),
    )


def print_attempts() -> None:
    def row(protocol: Protocol) -> Row:
        with enrolled(protocol, RDLRR_COOLDOWN_SECONDS="0", RDLRR_KIOSK_RATE="10000") as (admin, url):
            door = admin.create_door(name="Bench", challenge=False)
            with Client(url, admin.create_key("bench", "kiosk", door["id"])["key"]) as kiosk:
                own = [_attempt(kiosk, run) == run[0].subject for run in _runs(protocol.probes)]
                strangers = [_attempt(kiosk, run) is not None for run in _runs(protocol.strangers)]
        return [protocol.name, f"{sum(own)} of {len(own)}", f"{sum(strangers)} of {len(strangers)}"]

    print_table(
        ["Protocol", "Admitted", "Strangers admitted"], map(row, map(protocols.load, ("caltech", "orl")))
    )


def _runs(samples: Sequence[Sample]) -> Iterator[Sequence[Sample]]:
    """Every run of consecutive photos of one person that is as long as an attempt."""
    for _, group in groupby(samples, lambda sample: sample.subject):
        own = list(group)
        yield from (own[i : i + ATTEMPT_FRAMES] for i in range(len(own) - ATTEMPT_FRAMES + 1))


def _attempt(kiosk: Client, frames: Sequence[Sample]) -> str | None:
    attempt = kiosk.start_attempt()
    for frame in frames:
        attempt = kiosk.send_frame(attempt["id"], frame.encoded())
    return attempt["subject"]


def _uploads(samples: Sequence[Sample]) -> list[evaluation.Sample]:
    return [evaluation.Sample(sample.subject, sample.path.name, sample.encoded) for sample in samples]


_HEADER = ["Protocol", "Enrolled", "Probes", "Rank-1", "Admitted", "As somebody else", "Strangers admitted"]


def _cells(client: Client, protocol: Protocol) -> Row:
    result = measure(client, protocol)
    strangers = result.strangers_admitted
    return [
        f"{client.model()['images']} of {len(protocol.gallery)}",
        result.rank_1.total,
        _share(result.rank_1),
        _share(result.admitted),
        result.wrong_person.count,
        f"{strangers.count} of {strangers.total}" if strangers.total else None,
    ]


def _share(rate: Rate) -> float:
    return 100 * rate.count / rate.total


TABLES = {
    "crops": print_crops,
    "photos": print_photos,
    "small": print_small_galleries,
    "attempts": print_attempts,
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=TABLES, help="one table; may be repeated")
    for name in parser.parse_args(argv).only or TABLES:
        print(f"\n{name}\n")
        TABLES[name]()


if __name__ == "__main__":
    main()

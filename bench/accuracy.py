"""Accuracy over HTTP, with default settings, for docs/measurements.md. A refused photo is a miss."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from app import evaluation
from app.evaluation import enroll_gallery, identify_all, summarise
from app.evaluation.summary import Rate, Summary
from app.scratch import scratch_server
from bench import protocols
from bench.protocols import PHOTOS, Protocol, Sample
from bench.report import Row, print_table
from kiosk import Client
from kiosk.answers import Method


@contextmanager
def enrolled(protocol: Protocol, **settings: str | Path) -> Iterator[Client]:
    """An admin's client of a scratch server that holds the protocol's gallery."""
    with (
        scratch_server(RDLRR_INPUT=protocol.input, **settings) as server,
        Client(server.url, server.key) as client,
    ):
        list(enroll_gallery(client, _uploads(protocol.gallery)))
        yield client


def measure(client: Client, protocol: Protocol, method: Method = "fused") -> Summary:
    visitors = evaluation.Protocol([], _uploads(protocol.probes), _uploads(protocol.strangers))
    return summarise(list(identify_all(client, visitors, method)))


def print_crops() -> None:
    def row(protocol: Protocol) -> Row:
        with enrolled(protocol) as client:
            alone = [measure(client, protocol, method) for method in ("rdlrr", "lh_esrc")]
            return [protocol.name, *_cells(client, protocol), *(_share(s.rank_1) for s in alone)]

    print_table(
        [*_HEADER, "`rdlrr` rank-1", "`lh_esrc` rank-1"], map(row, map(protocols.load, protocols.CROPS))
    )


def print_photos() -> None:
    print_table(_HEADER, map(_row, (*PHOTOS, "lfw-1000", *protocols.COVERED_PHOTOS)))


def print_without_weights() -> None:
    names = ("orl", "caltech", "minority", "mfr2", "rmfrd", "caltech-sunglasses-all")
    with TemporaryDirectory() as empty:
        print_table(_HEADER, (_row(name, RDLRR_MODEL_DIR=empty) for name in names))


def _row(name: str, **settings: str) -> Row:
    with enrolled(protocol := protocols.load(name), **settings) as client:
        return [name, *_cells(client, protocol)]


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
    "no-weights": print_without_weights,
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=TABLES, help="one table; may be repeated")
    for name in parser.parse_args(argv).only or TABLES:
        print(f"\n{name}\n")
        TABLES[name]()


if __name__ == "__main__":
    main()

"""The command line, the stopwatch and the Markdown tables that the comparisons share."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
Row = Sequence[str | float | None]


def arguments(description: str | None, protocols: Sequence[str], stride: int = 1) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("protocols", nargs="*", default=protocols)
    parser.add_argument("--stride", type=int, default=stride, help="use one probe in this many")
    return parser


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """Its result, and the seconds of CPU time that it took."""
    start = time.process_time()
    return work(), time.process_time() - start


def print_table(header: Sequence[str], rows: Iterable[Row]) -> None:
    """Print each row as soon as it is ready. Floats get one decimal."""
    _print_row(header)
    print("|---" * len(header) + "|")
    for row in rows:
        _print_row(row)


def _print_row(cells: Row) -> None:
    texts = (
        "" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)

"""Time everything that users call, for the tables of docs/measurements.md. Nothing else should be running."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.protocols import DATA
from bench.report import print_table
from bench.timings import side_by_side, sizes
from bench.timings.calls import Visitors


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--people", type=int, nargs="*", default=[100, 1000, 1500, 10_000])
    parser.add_argument("--postgres", metavar="URL", help="a server on which scratch databases may be made")
    return parser.parse_args()


def print_timings(options: argparse.Namespace) -> None:
    visitors = Visitors.load()

    print_table(
        ["640×480 JPEG", "ms", "Times as fast as `face_recognition`", "As OpenCV"],
        side_by_side.against_the_peers(),
    )
    print()
    print_table(["Server", "Identifies a second", "Times one core"], side_by_side.on_more_cores(visitors))
    with TemporaryDirectory() as folder:
        for name in ("caltech", "lfw"):
            seconds = sizes.command("evaluate", DATA / f"{name}.csv", "-o", Path(folder, "report.html"))
            print(f"\nrdlrr evaluate {name}.csv: {seconds:.1f} s", flush=True)
    if columns := dict(sizes.grow(sorted(options.people), visitors, options.postgres)):
        titles = dict.fromkeys(title for figures in columns.values() for title in figures)
        print()
        print_table(["ms", *columns], ([t, *(each.get(t) for each in columns.values())] for t in titles))


if __name__ == "__main__":
    print_timings(arguments(__doc__))

"""The RDLRR paper's comparison: rank-1 percentages of every method, on protocols of crops."""

from collections.abc import Sequence
from pathlib import Path

from bench import licensed, protocols
from bench.methods import METHODS
from bench.report import arguments, print_table

PROTOCOLS = ("yaleb-4-5", "yaleb-1-5", "baboon-60", "noise-60", "mixed-60", "texture-50", "both-bands")


def main(argv: Sequence[str] | None = None) -> None:
    parser = arguments(__doc__, protocols=())
    parser.add_argument("--ar", type=Path, metavar="FOLDER", help="cropped AR faces")
    parser.add_argument("--multi-pie", type=Path, metavar="FOLDER", help="cropped Multi-PIE faces")
    parser.add_argument("--method", action="append", choices=METHODS, help="only this one; may be repeated")
    options = parser.parse_args(argv)

    chosen = [protocols.load(name) for name in options.protocols]
    if options.ar:
        chosen += licensed.ar(options.ar)
    if options.multi_pie:
        chosen += licensed.multi_pie(options.multi_pie)
    chosen = [protocol.thinned(options.stride) for protocol in chosen or map(protocols.load, PROTOCOLS)]
    if any(protocol.input != "crops" for protocol in chosen):
        parser.error("these methods need a protocol of registered crops")
    print_table(
        ["Method", *(f"{protocol.name} ({len(protocol.probes)})" for protocol in chosen)],
        ([name, *map(METHODS[name], chosen)] for name in options.method or METHODS),
    )


if __name__ == "__main__":
    main()

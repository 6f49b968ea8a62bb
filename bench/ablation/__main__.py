"""Rank-1 %, admitted % and strangers admitted, with one part of recognition changed at a time."""

import argparse
from collections.abc import Mapping, Sequence

from app.faces import FaceReader, Input, load_embedder
from app.recognition import Recogniser, Tuning
from bench import protocols
from bench.ablation import crops, photos
from bench.ablation.variants import Variant
from bench.direct import Faces, Result
from bench.faces import weights
from bench.report import print_table


def print_ablation(input: Input, variants: Mapping[str, Variant], names: Sequence[str]) -> None:
    with weights() as source:
        reader, embedder = FaceReader(input, source), load_embedder(source)
    recogniser = Recogniser(input, embedder, Tuning())
    sets = [Faces.of(protocols.load(name), reader) for name in names]
    print_table(
        ["Variant", *names],
        ([title, *(_cell(run(each, recogniser), each) for each in sets)] for title, run in variants.items()),
    )


def _cell(result: Result, faces: Faces) -> str:
    strangers = f" / {result.strangers_admitted}" if faces.strangers else ""
    return f"{result.rank_1:.1f} / {result.admitted:.1f}{strangers}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["crops", "photos", "groups"])
    match parser.parse_args().table:
        case "crops":
            print_ablation("crops", crops.VARIANTS, crops.PROTOCOLS)
        case "photos":
            print_ablation("photos", photos.VARIANTS, photos.PROTOCOLS)
        case "groups":
            print_ablation("photos", photos.GROUPINGS, ["lfw-1000"])


if __name__ == "__main__":
    main()

"""Evaluation protocols by name: who is enrolled, who comes back, who is a stranger, and what covers them.

`python -m bench.protocols` lists them. The data folder is ../shared/data, or RDLRR_BENCH_DATA.
"""

import csv
import os
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from app.faces import Input
from app.lazy import cached_property
from bench import occluders
from bench.face_box import on_the_face
from bench.images import png
from bench.occluders import Grey, Mask, Occluder
from bench.report import print_table
from solver.arrays import Floats, Labels

DATA = Path(os.environ.get("RDLRR_BENCH_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
SHAPE = (48, 40)
PHOTOS = ("orl", "caltech", "minority", "mfr2", "lfw", "rmfrd")
CROPS = (
    *("yaleb-4-5", "yaleb-1-5", "yaleb-1-2"),
    *("baboon-60", "baboon-80", "noise-60", "mixed-60", "texture-50"),
    *("sunglasses-band", "scarf-band", "both-bands"),
    *("yaleb-strangers-40", "yaleb-strangers-40-same-place"),
)
COVERED_PHOTOS = tuple(
    f"caltech-{kind}-{whose}" for whose in ("probes", "all") for kind in ("sunglasses", "scarf", "baboon")
)
NAMES = (*CROPS, *PHOTOS, "lfw-1000", *COVERED_PHOTOS)

SUNGLASSES = occluders.band(0.15, 0.2, occluders.plain(10, 50))
SCARF = occluders.band(0.6, 0.4, occluders.plain(30, 220))


@dataclass(frozen=True)
class Sample:
    """One photo, read when first used. Its occluder is seeded by the file's folder and name."""

    subject: str
    path: Path
    occluder: Occluder | None = None

    @cached_property
    def original(self) -> Grey:
        with Image.open(self.path) as image:
            return np.asarray(image.convert("L"))

    @property
    def pixels(self) -> Grey:
        """The grey image, with its occluder."""
        return self._covered[0]

    @property
    def mask(self) -> Mask:
        """The pixels that the occluder replaced."""
        return self._covered[1]

    def encoded(self) -> bytes:
        """The file to upload: the photo itself, or a PNG if it is occluded."""
        if self.occluder is None:
            return self.path.read_bytes()
        return png(Image.fromarray(self.pixels))

    @cached_property
    def _covered(self) -> tuple[Grey, Mask]:
        if self.occluder is None:
            return self.original, np.zeros(self.original.shape, bool)
        seed = zlib.crc32(f"{self.path.parent.name}/{self.path.name}".encode())
        return self.occluder(self.original, np.random.default_rng(seed))


@dataclass(frozen=True)
class Task:
    """A protocol of crops as the solver takes it: grey levels at one size, and class numbers."""

    gallery: Floats
    labels: Labels
    probes: Floats
    truth: Labels

    def rank_1(self, found: Labels) -> float:
        return 100 * float(np.mean(found == self.truth))


@dataclass(frozen=True)
class Protocol:
    name: str
    input: Input
    gallery: Sequence[Sample]
    probes: Sequence[Sample]
    strangers: Sequence[Sample] = ()

    @cached_property
    def subjects(self) -> list[str]:
        return sorted({sample.subject for sample in self.gallery})

    def labels(self, samples: Iterable[Sample]) -> Labels:
        """Each sample's place in `subjects`."""
        return np.array([self.subjects.index(sample.subject) for sample in samples], np.intp)

    def task(self, shape: tuple[int, int] = SHAPE) -> Task:
        gallery, probes = (stack((s.pixels for s in part), shape) for part in (self.gallery, self.probes))
        return Task(gallery, self.labels(self.gallery), probes, self.labels(self.probes))

    def thinned(self, stride: int) -> "Protocol":
        """The whole gallery, with one in `stride` of the probes and strangers, drawn with a fixed seed."""

        def thin(samples: Sequence[Sample]) -> list[Sample]:
            return [samples[i] for i in sorted(np.random.default_rng(0).permutation(len(samples))[::stride])]

        return replace(self, probes=thin(self.probes), strangers=thin(self.strangers))


def load(name: str) -> Protocol:
    """Any of NAMES; where a name gives a percentage covered, any other will do."""
    match name.split("-"):
        case [("baboon" | "noise" | "mixed" | "texture") as kind, percent]:
            base, block = _listed("yaleb-1-2"), _block(kind, int(percent) / 100)
            return Protocol(name, "crops", _cover(base.gallery, block), _cover(base.probes, block))
        case ["sunglasses", "band"]:
            return _disguised(name, SUNGLASSES)
        case ["scarf", "band"]:
            return _disguised(name, SCARF)
        case ["both", "bands"]:
            return _disguised(name, SUNGLASSES, SCARF)
        case ["yaleb", "strangers", percent]:
            return _with_strangers(name, occluders.square(int(percent) / 100, _baboon()))
        case ["yaleb", "strangers", percent, "same", "place"]:
            return _with_strangers(name, occluders.square(int(percent) / 100, _baboon(), centred=True))
        case [photos, ("sunglasses" | "scarf" | "baboon") as kind, ("probes" | "all") as whose]:
            return _covered_photos(name, _listed(photos), kind, enrolled_so=whose == "all")
        case ["lfw", people]:
            return _crowded(name, _listed("lfw"), int(people))
    return _listed(name)


def stack(images: Iterable[Grey | Mask | Floats], shape: tuple[int, ...] = SHAPE) -> Floats:
    """Resize to (n, rows, cols) by area. A mask becomes the covered share of each pixel."""
    size = shape[1], shape[0]
    resized = [Image.fromarray(i.astype(np.float32)).resize(size, Image.Resampling.BOX) for i in images]
    return np.stack([np.asarray(image) for image in resized])


def _listed(name: str) -> Protocol:
    with (DATA / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    gallery, probes, strangers = (
        [Sample(row["subject"], DATA / row["path"]) for row in rows if row["role"] == role]
        for role in ("gallery", "probe", "stranger")
    )
    return Protocol(name, "crops" if name.startswith("yaleb") else "photos", gallery, probes, strangers)


def _baboon() -> occluders.Fill:
    with Image.open(DATA / "baboon.png") as image:
        return occluders.picture(image.convert("L"))


def _block(kind: str, share: float) -> Occluder:
    fill = {"noise": occluders.noise, "texture": occluders.texture}.get(kind) or _baboon()
    block = occluders.square(share, fill)
    return occluders.speckled(share, block) if kind == "mixed" else block


def _cover(samples: Sequence[Sample], *in_turn: Occluder | None) -> list[Sample]:
    return [replace(sample, occluder=in_turn[i % len(in_turn)]) for i, sample in enumerate(samples)]


def _disguised(name: str, *bands: Occluder) -> Protocol:
    """Every other photo of lighting subset 1 is disguised, and every probe of subsets 2 and 3."""
    gallery = _cover(_listed("yaleb-1-2").gallery, *(cover for band in bands for cover in (None, band)))
    probes = [Sample(path.parent.name, path) for path in sorted(DATA.glob("yaleb/*/subset[23]_*.png"))]
    return Protocol(name, "crops", gallery, _cover(probes, *bands))


def _with_strangers(name: str, block: Occluder) -> Protocol:
    """Every third person of yaleb-1-2 is never enrolled, and every photo has the same occluder."""
    base = _listed("yaleb-1-2")
    unknown = set(base.subjects[2::3])
    gallery, visitors = _cover(base.gallery, block), _cover(base.probes, block)
    return Protocol(
        name,
        "crops",
        gallery=[sample for sample in gallery if sample.subject not in unknown],
        probes=[sample for sample in visitors if sample.subject not in unknown],
        strangers=[sample for sample in visitors if sample.subject in unknown],
    )


def _covered_photos(name: str, base: Protocol, kind: str, *, enrolled_so: bool) -> Protocol:
    """Every visitor wears the cover, strangers too. If people are enrolled so, it is the very same one."""
    fill = _baboon() if enrolled_so else None
    cover = on_the_face(
        {
            "sunglasses": occluders.band(0.28, 0.2, fill or occluders.plain(10, 50)),
            "scarf": occluders.band(0.6, 0.4, fill or occluders.plain(30, 220)),
            "baboon": occluders.square(0.2, _baboon(), centred=enrolled_so),
        }[kind]
    )
    gallery = _cover(base.gallery, cover if enrolled_so else None)
    return Protocol(name, "photos", gallery, _cover(base.probes, cover), _cover(base.strangers, cover))


def _crowded(name: str, base: Protocol, people: int) -> Protocol:
    """Strangers join the gallery, in a seeded order, until it holds that many people."""
    unknown = sorted({sample.subject for sample in base.strangers})
    joining = set(np.random.default_rng(0).permutation(unknown)[: people - len(base.subjects)])
    return replace(
        base,
        name=name,
        gallery=[*base.gallery, *(sample for sample in base.strangers if sample.subject in joining)],
        strangers=[sample for sample in base.strangers if sample.subject not in joining],
    )


def main() -> None:
    print_table(
        ["Protocol", "Input", "People", "Gallery", "Probes", "Strangers"],
        (
            [p.name, p.input, *map(len, (p.subjects, p.gallery, p.probes, p.strangers))]
            for p in map(load, NAMES)
        ),
    )


if __name__ == "__main__":
    main()

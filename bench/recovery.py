"""Given the right person: how near the recovered face is to the uncovered probe, and the share hidden."""

import numpy as np

from app.recognition.features import SHAPE
from bench import protocols
from bench.protocols import Protocol, stack
from bench.report import Row, arguments, print_table
from solver.arrays import Floats
from solver.cleaning import clean
from solver.recovery import recover

PROTOCOLS = (
    *("yaleb-1-2", "baboon-20", "baboon-40", "noise-40", "texture-40", "baboon-60"),
    *("sunglasses-band", "scarf-band", "yaleb-1-5"),
)


def psnr(images: Floats, truths: Floats) -> float:
    """The mean over the images of their peak signal-to-noise ratios, in dB."""
    return float(np.mean(10 * np.log10(255**2 / np.mean((images - truths) ** 2, axis=(1, 2)))))


def _row(protocol: Protocol) -> Row:
    task = protocol.task(SHAPE)
    truths = stack((sample.original for sample in protocol.probes), SHAPE)

    def measure(gallery: Floats) -> tuple[float, float]:
        atoms = [clean(gallery[task.labels == label]).face for label in range(len(protocol.subjects))]
        found = [recover(x, atoms[label]) for x, label in zip(task.probes, task.truth, strict=True)]
        hidden = 100 * float(np.mean([each.hidden for each in found]))
        return psnr(np.stack([each.face for each in found]), truths), hidden

    covered = 100 * float(np.mean([sample.mask for sample in protocol.probes]))
    bare = measure(stack((sample.original for sample in protocol.gallery), SHAPE))
    if not covered:
        return [protocol.name, covered, None, *bare, None, None]
    return [protocol.name, covered, psnr(task.probes, truths), *bare, *measure(task.gallery)]


def main() -> None:
    options = arguments(__doc__, PROTOCOLS).parse_args()
    galleries = ["Clean gallery, dB", "Hidden, %", "Covered gallery, dB", "Hidden, %"]
    print_table(
        ["Protocol", "Covered, %", "The probe itself, dB", *galleries],
        (_row(protocols.load(name).thinned(options.stride)) for name in options.protocols),
    )


if __name__ == "__main__":
    main()

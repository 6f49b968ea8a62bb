"""Time the solver against the plain version in one run, on one thread, with both accuracies."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from bench import plain, protocols
from bench.protocols import Task
from bench.report import arguments, print_table, timed
from solver import rdlrr
from solver.lighting import normalise
from solver.probe import Dictionary


def compare(task: Task) -> None:
    gallery, probes = normalise(task.gallery), normalise(task.probes)
    model, training = timed(lambda: rdlrr.train(gallery, task.labels))
    dictionary, factorising = timed(lambda: Dictionary(model.D))
    found, probing = timed(lambda: [(model.W @ dictionary.split(x).z).argmax() for x in probes])
    (D, W), plain_training = timed(lambda: plain.train(gallery, task.labels))
    plain_found, plain_probing = timed(lambda: [(W @ plain.split(D, x)).argmax() for x in probes])

    training += factorising
    each = 1000 / len(probes)
    print_table(
        [f"{len(gallery)} atoms, {len(probes)} probes", "Training, s", "One probe, ms", "Rank-1, %"],
        [
            ["plain", plain_training, plain_probing * each, task.rank_1(np.array(plain_found))],
            ["tuned", f"{training:.2f}", f"{probing * each:.2f}", task.rank_1(np.array(found))],
            ["speed-up", f"{plain_training / training:.0f}×", f"{plain_probing / probing:.0f}×", None],
        ],
    )


def main(argv: Sequence[str] | None = None) -> None:
    options = arguments(__doc__, ["baboon-60"]).parse_args(argv)
    with threadpool_limits(1):
        for name in options.protocols:
            print(f"\n{name}\n")
            compare(protocols.load(name).thinned(options.stride).task())


if __name__ == "__main__":
    main()

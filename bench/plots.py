"""Draw accuracy against occlusion, RDLRR's convergence, and the effect of lambda and alpha."""

import argparse
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench import protocols
from bench.methods import METHODS, on_pixels, rdlrr_labels
from solver import rdlrr
from solver.lighting import normalise

PERCENTS = (20, 40, 60, 80)
TRIALS = ("yaleb-1-5", "baboon-60", "texture-50")
SERVED = {"RDLRR, orientation image": "tab:blue", "LH-ESRC": "tab:green", "fused": "black"}


def occlusion(stride: int) -> Figure:
    figure, panels = _panels(3, "Rank-1, %")
    for panel, kind in zip(panels, ("baboon", "noise", "mixed"), strict=True):
        levels = [protocols.load(f"{kind}-{percent}").thinned(stride) for percent in PERCENTS]
        for marker, (name, method) in zip("ov^<>sp*hx+DPdo", METHODS.items(), strict=True):
            scores = [method(level) for level in levels]
            width, dashes = (2.5, "-") if name in SERVED else (1, "--")
            panel.plot(PERCENTS, scores, marker + dashes, ms=4, lw=width, color=SERVED.get(name), label=name)
        panel.set(title=kind, xlabel="Covered, %", xticks=PERCENTS, ylim=(0, 102))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", fontsize="small")
    return figure


def convergence() -> Figure:
    figure, panels = _panels(len(TRIALS), "Relative residual")
    for panel, name in zip(panels, TRIALS, strict=True):
        task = protocols.load(name).task()
        history = rdlrr.train(normalise(task.gallery), task.labels, tolerance=0, max_iterations=25).history
        for key, constraint in {"data": "X = DZ + E", "code": "Z = J", "labels": "H = WZ"}.items():
            panel.semilogy(range(1, len(history) + 1), [step[key] for step in history], label=constraint)
        panel.axhline(rdlrr.TOLERANCE, color="grey", linestyle=":", label="where training stops")
        panel.set(title=name, xlabel="Iteration")
    panels[0].legend()
    return figure


def parameters(stride: int) -> Figure:
    figure, panels = _panels(2, "Rank-1, %")
    sweeps = (
        {lam: partial(rdlrr_labels, lam=lam) for lam in (0.03, 0.1, 0.3, 1, 3, 10)},
        {alpha: partial(rdlrr_labels, alpha=alpha) for alpha in (0.01, 0.1, 0.5, 2, 10, 50)},
    )
    for name in TRIALS:
        protocol = protocols.load(name).thinned(stride)
        for panel, sweep in zip(panels, sweeps, strict=True):
            scores = [on_pixels(variant, normalise, protocol) for variant in sweep.values()]
            panel.semilogx(list(sweep), scores, "o-", label=name)
    panels[0].set(xlabel=f"lambda (alpha = {rdlrr.ALPHA:g})")
    panels[1].set(xlabel=f"alpha (lambda = {rdlrr.LAM:g})")
    panels[0].legend()
    return figure


def _panels(count: int, ylabel: str) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    figure.subplots(1, count, sharey=True)
    for panel in figure.axes:
        panel.grid(alpha=0.3)
    figure.axes[0].set_ylabel(ylabel)
    return figure, figure.axes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stride", type=int, default=4, help="use one probe in this many")
    parser.add_argument("folder", type=Path, help="where to save them")
    options = parser.parse_args()
    stride, folder = options.stride, options.folder
    folder.mkdir(parents=True, exist_ok=True)
    convergence().savefig(folder / "convergence.png", dpi=90)
    parameters(stride).savefig(folder / "parameters.png", dpi=90)
    occlusion(stride).savefig(folder / "occlusion.png", dpi=90)
    print(f"Drew convergence.png, parameters.png and occlusion.png in {folder}")


if __name__ == "__main__":
    main()

"""The methods that the RDLRR paper compares with. These are our implementations, not their authors'.

Each takes unit-norm gallery images, their labels and unit-norm probes, and returns a label a probe.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit

from solver import lrr
from solver.arrays import Floats, Labels, flat, one_hot, unit
from solver.lasso import Lasso
from solver.proximal import shrink_entries, shrink_singular_values
from solver.ridge import ridge_inverse

Baseline = Callable[[Floats, Labels, Floats], Labels]
Shrink = Callable[[Floats, float], Floats]


def crc(gallery: Floats, labels: Labels, probes: Floats, lam: float = 1e-3) -> Labels:
    """Collaborative representation (Zhang et al. 2011): a ridge code, and the regularised class residual."""
    D, X = flat(gallery), flat(probes)
    codes = X @ D.T @ ridge_inverse(D @ D.T, lam)
    return _least(_residuals(D, labels, codes, X) / np.sqrt(one_hot(labels) @ codes.T**2))


def src(gallery: Floats, labels: Labels, probes: Floats) -> Labels:
    """Sparse representation with an error term (Wright et al. 2009): min ‖z‖₁ + ‖e‖₁."""
    D = flat(gallery)
    codes = _code(D, flat(probes), shrink_entries, shrink_entries)
    return _least(_residuals(D, labels, codes, codes @ D))


def rsc(gallery: Floats, labels: Labels, probes: Floats) -> Labels:
    """Robust sparse coding (Yang et al. 2011): a lasso, reweighted by a logistic function of the error."""

    def logistic(squares: Floats) -> Floats:
        return expit(8 - 8 * squares / (np.median(squares) + 1e-12)).astype(np.float32)

    return _reweighted(gallery, labels, probes, logistic)


def hq_m(gallery: Floats, labels: Labels, probes: Floats) -> Labels:
    """Multiplicative half-quadratic minimisation (He et al. 2014), with Welsch's weights."""
    return _reweighted(gallery, labels, probes, lambda squares: np.exp(-2 * squares / squares.mean()))


def nsc(gallery: Floats, labels: Labels, probes: Floats) -> Labels:
    """Nuclear-norm sparse coding (Luo et al. 2015): min ‖E‖* + 0.1·‖z‖₁, and the class residual's ‖·‖*."""

    def shrink_images(errors: Floats, threshold: float) -> Floats:
        return flat(shrink_singular_values(errors.reshape(probes.shape), 10 * threshold))

    D = flat(gallery)
    codes = _code(D, flat(probes), shrink_entries, shrink_images)
    others = ((codes * (1 - own) @ D).reshape(probes.shape) for own in one_hot(labels))
    return _least(np.stack([np.linalg.norm(rest, "nuc", axis=(1, 2)) for rest in others]))


def lrsi(gallery: Floats, labels: Labels, probes: Floats, eta: float = 1e-3) -> Labels:
    """Low rank with structural incoherence (Chen et al. 2012): RPCA a class, away from the rest, then SRC."""
    X = flat(gallery)
    atoms = X.copy()
    for own in one_hot(labels).astype(bool):
        atoms[own] = _rpca(X[own], away_from=eta**0.5 * atoms[~own])
    return src(unit(atoms), labels, probes)


def lslr(gallery: Floats, labels: Labels, probes: Floats, alpha: float = 1.0) -> Labels:
    """Structured low rank (Zhang et al. 2013): learn D for a low-rank, sparse code near Q; then ridge."""
    X, H = flat(gallery), one_hot(labels)
    Q = H.T @ (H / H.sum(axis=1, keepdims=True))

    def low_rank_and_sparse(codes: Floats, threshold: float) -> Floats:
        return shrink_entries(shrink_singular_values(codes, threshold), 0.1 * threshold)

    def near_ideal(codes: Floats, threshold: float) -> Floats:
        pull = 2 * alpha * threshold
        return low_rank_and_sparse((codes + pull * Q) / (1 + pull), threshold / (1 + pull))

    D = X
    for _ in range(3):
        codes = _code(D, X, near_ideal, shrink_entries)
        D = unit(ridge_inverse(codes.T @ codes, 1) @ (codes.T @ X + D))
    learnt, found = (_code(D, part, low_rank_and_sparse, shrink_entries) for part in (X, flat(probes)))
    return _ridge_labels(learnt, labels, found)


def ridge(gallery: Floats, labels: Labels, probes: Floats) -> Labels:
    """A ridge classifier alone, to show what the light normalisation does without RDLRR."""
    return _ridge_labels(flat(gallery), labels, flat(probes), tau=0.3)


def rpca_ridge(gallery: Floats, labels: Labels, probes: Floats) -> Labels:
    """A ridge classifier on the gallery's low-rank part (Candès et al. 2011)."""
    return _ridge_labels(_rpca(flat(gallery)), labels, flat(probes))


def lrr_ridge(gallery: Floats, labels: Labels, probes: Floats, lam: float = 1.0) -> Labels:
    """The paper's Algorithm 1: a ridge classifier on low-rank representations."""
    learnt, found = (lrr.represent(part, lam, atoms=gallery)[0].T for part in (gallery, probes))
    return _ridge_labels(learnt, labels, found)


BASELINES: dict[str, Baseline] = {
    "CRC": crc,
    "SRC": src,
    "RSC": rsc,
    "HQ_M": hq_m,
    "NSC": nsc,
    "LRSI": lrsi,
    "LSLR": lslr,
    "RPCA + ridge": rpca_ridge,
    "LRR + ridge": lrr_ridge,
}


def _code(D: Floats, X: Floats, shrink_code: Shrink, shrink_error: Shrink) -> Floats:
    """Minimise f(Z) + g(E) subject to X = ZD + E, given each one's proximal operator. Rows are samples."""
    inverse = ridge_inverse(D @ D.T, 1)
    Z = np.zeros((len(X), len(D)), np.float32)
    ZD, Y1, Y2 = np.zeros_like(X), np.zeros_like(X), np.zeros_like(Z)
    for mu in map(float, 10 * 1.1 ** np.arange(60)):
        J, E = shrink_code(Z + Y2, 1 / mu), shrink_error(X - ZD + Y1, 1 / mu)
        Z = ((X - E + Y1) @ D.T + J - Y2) @ inverse
        ZD = Z @ D
        Y1[:], Y2[:] = (Y1 + X - ZD - E) / 1.1, (Y2 + Z - J) / 1.1
    return Z


def _reweighted(gallery: Floats, labels: Labels, probes: Floats, weigh: Callable[[Floats], Floats]) -> Labels:
    D, found = flat(gallery), []
    for x in flat(probes):
        fitted = D.mean(axis=0)
        for _ in range(6):
            root = np.sqrt(weigh((x - fitted) ** 2) + 1e-6)
            A = D * root
            code = Lasso(A @ A.T, lam=1e-4, mu=3e-3).solve(A @ (x * root))
            fitted = code @ D
        found.append(_residuals(A, labels, code[None], x[None] * root).argmin())
    return np.array(found)


def _rpca(X: Floats, away_from: Floats | None = None) -> Floats:
    """The A of  min ‖A‖* + 3·‖X - A‖₁ / √pixels + ‖A·Oᵀ‖², where O is `away_from`."""
    lam = 3 * X.shape[1] ** -0.5
    A, Y = np.zeros_like(X), np.zeros_like(X)
    for mu in map(float, 1.2 ** np.arange(40)):
        E = shrink_entries(X - A + Y, lam / mu)
        target = X - E + Y
        if away_from is not None:  # linearised
            target -= 2 / mu * (A @ away_from.T) @ away_from
        A = shrink_singular_values(target, 1 / mu)
        Y = (Y + X - A - E) / 1.2
    return A


def _residuals(D: Floats, labels: Labels, codes: Floats, X: Floats) -> Floats:
    """How far each row of X is from each class's part of its code, as (classes, samples)."""
    distance = partial(np.linalg.norm, axis=1)
    return np.stack([distance(X - codes[:, own] @ D[own]) for own in one_hot(labels).astype(bool)])


def _ridge_labels(features: Floats, labels: Labels, probes: Floats, tau: float = 1e-2) -> Labels:
    weights = one_hot(labels) @ ridge_inverse(features @ features.T, tau)
    return _least(-weights @ features @ probes.T)


def _least(costs: Floats) -> Labels:
    cheapest: Labels = costs.argmin(axis=0)
    return cheapest

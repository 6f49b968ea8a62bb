"""RDLRR training (Gao et al. 2017). `bench/plain.py` is a slow version that keeps close to the paper.

X holds the photos, H their labels, and Q the ideal code, in which a photo uses only its own person's atoms.
The problem is not convex, so the answer need not be the best. It departs from the paper in these ways:

- D is held near X. It starts as X, so a plain least-squares fit would take up every error and leave E empty.
- Each block of Q is divided by its size, so that DQ is the person's mean however many photos they have.
- Z starts at Q and W at H, which is near the answer. E is updated first, to take a cover before Z can fit it.
- mu grows from 3 by 1.4 until the errors are under 1%. The paper's other rounds change nothing that matters.
- lam is 1, not above 3. Once the light is taken out, a larger one leaves E nearly empty.
"""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Floats, Labels, flat, one_hot
from solver.proximal import shrink_singular_values
from solver.ridge import ridge_inverse

LAM = 1.0
ALPHA = 0.5
ANCHOR = 1.0  # beta: how firmly D is held to X
ETA = 1e-3  # the classifier's ridge penalty, as in the paper
TOLERANCE = 1e-2


@dataclass(frozen=True)
class Trained:
    """X = DZ + E and H = WZ. Atom i belongs to the class of image i."""

    D: Floats  # (n, rows, cols)
    W: Floats  # (classes, n)
    Z: Floats  # (n, n), a column an image
    E: Floats  # (n, rows, cols)
    history: list[dict[str, float]]  # each constraint's relative residual, after each iteration

    @property
    def iterations(self) -> int:
        return len(self.history)

    @property
    def residuals(self) -> dict[str, float]:
        return self.history[-1]


def train(
    images: Floats,
    labels: Labels,
    *,
    lam: float = LAM,
    alpha: float = ALPHA,
    mu: float = 3.0,
    rho: float = 1.4,
    tolerance: float = TOLERANCE,
    max_iterations: int = 60,
) -> Trained:
    """Minimise ‖Z‖* + lam·Σ‖Eᵢ‖* + alpha·‖Z - Q‖²  subject to  X = DZ + E, H = WZ, by inexact ALM.

    `images` have unit norm and `labels` count from 0. The penalty starts at `mu` and grows by `rho`
    until every constraint's relative residual is under `tolerance`.
    """
    # Images are rows here, so the paper's DZ reads Z.T @ D. Multipliers are kept divided by mu.
    X, H = flat(images), one_hot(labels)
    Q = H.T @ (H / np.maximum(H.sum(axis=1, keepdims=True), 1))
    D, Z, W = X, Q, H
    Y1, Y2, Y3 = np.zeros_like(X), np.zeros_like(H), np.zeros_like(Q)
    DZ = Z.T @ D
    history = []
    for _ in range(max_iterations):
        J = shrink_singular_values((2 * alpha * Q + mu * (Z + Y3)) / (2 * alpha + mu), 1 / (2 * alpha + mu))
        E = shrink_singular_values((X - DZ + Y1).reshape(images.shape), lam / mu)
        faces, classes = X - flat(E) + Y1, H + Y2
        Z = ridge_inverse(D @ D.T + W.T @ W, 1) @ (D @ faces.T + W.T @ classes + J - Y3)
        ZZ = Z @ Z.T
        D = ridge_inverse(ZZ, ANCHOR) @ (Z @ faces + ANCHOR * X)
        W = classes @ Z.T @ ridge_inverse(ZZ, ETA)

        DZ = Z.T @ D
        R1, R2, R3 = X - DZ - flat(E), H - W @ Z, Z - J
        history.append({"data": _relative(R1, X), "labels": _relative(R2, H), "code": _relative(R3, Q)})
        if max(history[-1].values()) < tolerance:
            break
        Y1, Y2, Y3 = (Y1 + R1) / rho, (Y2 + R2) / rho, (Y3 + R3) / rho
        mu *= rho
    return Trained(D.reshape(images.shape), W, Z, E, history)


def _relative(residual: Floats, reference: Floats) -> float:
    return float(np.linalg.norm(residual) / (np.linalg.norm(reference) + 1e-12))

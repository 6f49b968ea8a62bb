"""RDLRR as the paper would run it: float64, full SVDs and its slow schedule. An oracle and a baseline.

The objective, the anchored D step and the starting point are the solver's; no code is shared with it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.linalg import inv, solve
from numpy.typing import NDArray

from solver.arrays import Floats, Labels
from solver.probe import GAMMA
from solver.rdlrr import ALPHA, ANCHOR, ETA, LAM

Matrix = NDArray[np.float64]
EPSILON = 1e-8


def train(images: Floats, labels: Labels, lam: float = LAM, alpha: float = ALPHA) -> tuple[Matrix, Matrix]:
    """Algorithm 2. Return D, with a column an atom, and W."""
    n, rows, cols = images.shape
    X = images.reshape(n, -1).T.astype(np.float64)
    H = np.eye(labels.max() + 1)[:, labels]
    Q = (labels[:, None] == labels) / np.bincount(labels)[labels]
    D, Z, W, identity = X, Q, H, np.eye(n)
    E, Y1, Y2, Y3 = np.zeros_like(X), np.zeros_like(X), np.zeros_like(H), np.zeros_like(Q)
    for mu in _schedule():
        J = shrink((2 * alpha * Q + Y3 + mu * Z) / (2 * alpha + mu), 1 / (2 * alpha + mu))
        Z = solve(W.T @ W + D.T @ D + identity, W.T @ (H + Y2 / mu) + D.T @ (X - E + Y1 / mu) + J - Y3 / mu)
        errors = (X - D @ Z + Y1 / mu).T
        E = np.stack([shrink(error.reshape(rows, cols), lam / mu).ravel() for error in errors], axis=1)
        D = ((X - E + Y1 / mu) @ Z.T + ANCHOR * X) @ inv(Z @ Z.T + ANCHOR * identity)
        W = (H + Y2 / mu) @ Z.T @ inv(Z @ Z.T + ETA * identity)
        residual = X - D @ Z - E
        Y1, Y2, Y3 = Y1 + mu * residual, Y2 + mu * (H - W @ Z), Y3 + mu * (Z - J)
        if max(np.abs(residual).max(), np.abs(Z - J).max()) < EPSILON:
            break
    return D, W


def split(D: Matrix, image: Floats, gamma: float = GAMMA) -> Matrix:
    """The code z that minimises (gamma/2)·‖z‖² + ‖x - Dz‖*."""
    x, gram = image.ravel().astype(np.float64), D.T @ D
    z, y = np.zeros(len(gram)), np.zeros_like(x)
    for mu in _schedule():
        e = shrink((x - D @ z + y / mu).reshape(image.shape), 1 / mu).ravel()
        z[:] = solve(gram + gamma / mu * np.eye(len(gram)), D.T @ (x - e + y / mu))
        residual = x - D @ z - e
        y += mu * residual
        if np.abs(residual).max() < EPSILON:
            break
    return z


def shrink(matrix: Matrix, threshold: float) -> Matrix:
    U, S, Vt = np.linalg.svd(matrix, full_matrices=False)
    shrunk: Matrix = U * np.maximum(S - threshold, 0) @ Vt
    return shrunk


def _schedule() -> Iterator[float]:
    mu = 1e-6
    while mu < 1e10:
        yield mu
        mu *= 1.1

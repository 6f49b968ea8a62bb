"""Array types and the reshaping that every solver shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Labels = NDArray[np.intp]


def flat(stack: Floats) -> Floats:
    """One row for each item of the stack."""
    return stack.reshape(len(stack), -1)


def unit(stack: Floats) -> Floats:
    """Scale each item of the stack to unit Euclidean norm. A blank one stays blank."""
    rows = flat(stack)
    norms = np.sqrt(np.vecdot(rows, rows))[:, None]
    scaled: Floats = rows / np.maximum(norms, 1e-12)
    return scaled.reshape(stack.shape)


def one_hot(labels: Labels) -> Floats:
    """The label matrix H: a row for each class, a column for each sample."""
    return np.eye(labels.max() + 1, dtype=np.float32)[:, labels]

"""What is known of faces in general. `python -m bench.prior` makes the file, as docs/recognition.md tells."""

from pathlib import Path

import numpy as np

from app.recognition.types import Arrays

FILE = Path(__file__).with_name("prior.npz")


def load(file: Path = FILE) -> Arrays:
    with np.load(file) as stored:
        return {
            name: stored[name] * stored.get(f"{name}*", np.float32(1)) for name in stored if name[-1] != "*"
        }


def save(prior: Arrays, file: Path = FILE) -> None:
    """Large arrays take a byte a number, with a factor for each row under the name plus `*`."""
    stored: Arrays = {}
    for name, array in prior.items():
        stored[name] = array.astype(np.float32)
        if array.size > 10_000:
            rest = tuple(range(1, array.ndim))
            stored[f"{name}*"] = factors = np.abs(stored[name]).max(axis=rest, keepdims=True) / 127 + 1e-20
            stored[name] = (array / factors).round().astype(np.int8)
    np.savez_compressed(file, allow_pickle=False, **stored)

"""The pretrained weights that the benches run with."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import environ
from pathlib import Path

from app.faces import Weights


@contextmanager
def weights() -> Iterator[Weights]:
    """Those in RDLRR_MODEL_DIR."""
    with tempfile.TemporaryDirectory() as cache:
        yield Weights(Path(environ["RDLRR_MODEL_DIR"]), Path(cache))

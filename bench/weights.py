"""The pretrained weights that the benches run with: those in RDLRR_MODEL_DIR."""

from functools import cache
from os import environ
from pathlib import Path

from app.faces import FaceReader, Weights


def weights() -> Weights:
    folder = Path(environ["RDLRR_MODEL_DIR"])
    return Weights(model_dir=folder, cache_dir=folder)


@cache
def photo_reader() -> FaceReader:
    return FaceReader("photos", weights())

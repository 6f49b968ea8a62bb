"""The arrays that are kept of an enrolled face."""

import numpy as np

from app.faces import Embedder, Face
from app.recognition.cover import Cover, dressed
from app.recognition.probe import Probe
from app.recognition.types import Arrays

_SAME_PHOTO = 0.025  # one photo read twice differs by up to 0.016, and two frames of a webcam by 0.12


def template(face: Face, embedder: Embedder | None) -> Arrays:
    probe = Probe.of(face, embedder)
    arrays = {"odds": probe.odds} if probe.odds is not None else {}
    if embedder and probe.embedding is not None:
        # Over a real cover too, or a stranger in the same would be more like this person than like the rest.
        covered = (embedder.embed(dressed(face.chip, cover)) for cover in (Cover.MASK, Cover.SUNGLASSES))
        arrays["embeddings"] = np.stack([probe.embedding, *covered])
    else:
        arrays["sketch"] = probe.sketch
    halves: Arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
    return {"grey": probe.grey.round().astype(np.uint8), **halves}


def is_same_photo(one: Arrays, other: Arrays) -> bool:
    """Another processor or release finds the same face a hair's breadth away. A crop is never moved."""
    grey = one["grey"].astype(np.float32)
    return "odds" in one and bool(np.std(grey - other["grey"]) < _SAME_PHOTO * grey.std())

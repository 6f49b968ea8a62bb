"""A learned description of a face, behind an interface that a stronger network could fill."""

import hashlib
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from app.faces.alignment import CHIP, EMBEDDED, INNER_FACE, MARGIN
from app.faces.face import Face
from app.faces.geometry import Pixels
from app.faces.runtime import open_session
from app.faces.weights import RESNET, Weights, write_atomically

CONVERSION = 1  # raise it when resnet.py builds another graph, so that cached ones are not used


class Embedder(Protocol):
    fingerprint: str  # embeddings are comparable when it is equal

    def embed(self, face: Face) -> NDArray[np.float32]: ...


class DlibResNet:
    """128 numbers; photos of one person are usually less than 0.6 apart."""

    def __init__(self, path: Path, cache_dir: Path) -> None:
        dat = path.read_bytes()
        self.fingerprint = f"dlib-resnet-{hashlib.sha256(dat).hexdigest()[:12]}"
        converted = cache_dir / f"{self.fingerprint}-{CONVERSION}.onnx"
        if not converted.is_file():
            from app.faces.resnet import to_onnx  # onnx is slow to import, and needed only once

            write_atomically(converted, to_onnx(dat).SerializeToString())
        self._session = open_session(converted)

    def embed(self, face: Face) -> NDArray[np.float32]:
        embedding: NDArray[np.float32] = self._session.run(["embedding"], {"input": network_input(face)})[0][
            0
        ]
        return embedding


def network_input(face: Face) -> NDArray[np.float32]:
    """1 × 3 × 150 × 150. A crop is taken for the inner face of a chip."""
    chip = _as_chip(face) if face.is_crop else face.chip
    centre = chip[MARGIN : MARGIN + EMBEDDED, MARGIN : MARGIN + EMBEDDED]
    return centre.transpose(2, 0, 1)[np.newaxis].astype(np.float32, order="C")


def _as_chip(crop: Face) -> Pixels:
    left, top, right, bottom = INNER_FACE
    inner = crop.grey((bottom - top, right - left)).astype(np.uint8)
    return np.dstack([np.pad(inner, ((top, CHIP - bottom), (left, CHIP - right)), "edge")] * 3)


def load_embedder(weights: Weights) -> Embedder | None:
    return weights.load(RESNET, lambda path: DlibResNet(path, weights.cache_dir))

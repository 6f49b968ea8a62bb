"""Two peers on our protocols: the `face_recognition` library, and OpenCV's own YuNet and SFace.

Install the first with `pip install --no-deps face_recognition "setuptools<80"` beside the dev extra.
"""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol as Interface

import cv2
import face_recognition
import numpy as np
import onnx
from numpy.typing import NDArray

from app.faces.weights import SFACE, YUNET
from bench import protocols
from bench.protocols import Protocol, Sample
from bench.report import Row, arguments, print_table
from bench.weights import weights

Numbers = NDArray[np.float64]
PROTOCOLS = ("caltech", "minority", "caltech-sunglasses-probes", "mfr2", "lfw", "rmfrd")


class Peer(Interface):
    name: str
    threshold: float  # its makers' default, as a similarity

    def embed(self, photo: bytes) -> Numbers | None:
        """Of the largest face."""

    def similarities(self, known: Numbers, embedding: Numbers) -> Numbers: ...


class FaceRecognition:
    name, threshold = "face_recognition", -0.6

    def embed(self, photo: bytes) -> Numbers | None:
        image = face_recognition.load_image_file(io.BytesIO(photo))
        if not (boxes := face_recognition.face_locations(image)):
            return None
        largest = max(boxes, key=lambda box: box[2] - box[0])
        return np.asarray(face_recognition.face_encodings(image, [largest])[0])

    def similarities(self, known: Numbers, embedding: Numbers) -> Numbers:
        return np.asarray(-face_recognition.face_distance(known, embedding))


class OpenCV:
    """FaceDetectorYN and FaceRecognizerSF on one thread, with the same two files that we use."""

    name, threshold = "OpenCV", 0.363

    def __init__(self) -> None:
        cv2.setNumThreads(0)
        with TemporaryDirectory() as folder:
            self._detector = cv2.FaceDetectorYN.create(str(weights().path(YUNET)), "", (640, 480))
            model = onnx.load(str(weights().path(SFACE)))
            del model.graph.input[1:]  # the file lists its weights as inputs
            onnx.save(model, file := Path(folder, SFACE.name))
            self._recogniser = cv2.FaceRecognizerSF.create(str(file), "")

    def embed(self, photo: bytes) -> Numbers | None:
        image = np.asarray(cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR))
        self._detector.setInputSize(image.shape[1::-1])
        faces = self._detector.detect(image)[1]
        if faces is None:
            return None
        largest = max(faces, key=lambda face: face[2] * face[3])
        embedding = self._recogniser.feature(self._recogniser.alignCrop(image, largest)).ravel()
        return np.asarray(embedding / np.linalg.norm(embedding))

    def similarities(self, known: Numbers, embedding: Numbers) -> Numbers:
        return known @ embedding


def best_scores(peer: Peer, protocol: Protocol) -> tuple[Numbers, Numbers]:
    """Of each probe and each stranger, for the nearest photo. A wrong person or no face gives the lowest."""
    gallery = [(s.subject, e) for s in protocol.gallery if (e := peer.embed(s.encoded())) is not None]
    known = np.stack([embedding for _, embedding in gallery])

    def best(sample: Sample, is_stranger: bool) -> float:
        if (embedding := peer.embed(sample.encoded())) is None:
            return -np.inf
        scores = peer.similarities(known, embedding)
        return scores.max() if is_stranger or gallery[scores.argmax()][0] == sample.subject else -np.inf

    probes, strangers = (
        [best(s, part is protocol.strangers) for s in part] for part in (protocol.probes, protocol.strangers)
    )
    return np.array(probes), np.array(strangers)


def strictest_needed(strangers: Sequence[Numbers]) -> float:
    """The one threshold at which no set admits more strangers than we may: one photo, or 0.15%."""
    return max(float(np.sort(scores)[::-1][max(1, int(0.0015 * len(scores)))]) for scores in strangers)


def _rows(peer: Peer, chosen: Sequence[Protocol]) -> Iterator[Row]:
    scores = [best_scores(peer, protocol) for protocol in chosen]
    strict = strictest_needed([strangers for _, strangers in scores])
    for protocol, (probes, strangers) in zip(chosen, scores, strict=True):
        shares = probes >= peer.threshold, strangers >= peer.threshold, probes > strict
        yield [peer.name, protocol.name, *(100 * float(share.mean()) for share in shares)]


def main() -> None:
    options = arguments(__doc__, PROTOCOLS).parse_args()
    chosen = [protocols.load(name).thinned(options.stride) for name in options.protocols]
    peers: list[Peer] = [OpenCV(), FaceRecognition()]
    print_table(
        ["Peer", "Protocol", "Admitted, %", "Strangers admitted, %", "Admitted at our stranger rate, %"],
        (row for peer in peers for row in _rows(peer, chosen)),
    )


if __name__ == "__main__":
    main()

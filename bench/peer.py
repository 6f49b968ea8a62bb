"""The `face_recognition` library, with its defaults, on our protocols.

Install it with `pip install --no-deps face_recognition "setuptools<80"` beside the dev extra.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import face_recognition
import numpy as np
from numpy.typing import NDArray

from bench import protocols
from bench.protocols import Protocol, Sample
from bench.report import Row, arguments, print_table

TOLERANCE = 0.6  # the default of face_recognition.compare_faces


@dataclass(frozen=True)
class Result:
    """Percentages. A photo in which no face is found is a miss, or a stranger kept out."""

    rank_1: float
    admitted: float
    strangers_admitted: float | None


def embed(data: bytes, *, crop: bool = False) -> NDArray[np.float64] | None:
    """The largest face's embedding. A crop is taken whole, since the detector misses most tight crops."""
    image = face_recognition.load_image_file(io.BytesIO(data))
    boxes = [(0, image.shape[1], image.shape[0], 0)] if crop else face_recognition.face_locations(image)
    if not boxes:
        return None
    largest = max(boxes, key=lambda box: box[2] - box[0])
    return np.asarray(face_recognition.face_encodings(image, [largest])[0])


def evaluate(protocol: Protocol) -> Result:
    crop = protocol.input == "crops"
    gallery = [(s.subject, e) for s in protocol.gallery if (e := embed(s.encoded(), crop=crop)) is not None]
    known = np.stack([embedding for _, embedding in gallery])

    def nearest(sample: Sample) -> tuple[bool, bool]:
        """Whether the nearest photo is of the right person, and whether it is near enough."""
        embedding = embed(sample.encoded(), crop=crop)
        if embedding is None:
            return False, False
        distances = face_recognition.face_distance(known, embedding)
        return gallery[distances.argmin()][0] == sample.subject, distances.min() <= TOLERANCE

    probes, strangers = list(map(nearest, protocol.probes)), list(map(nearest, protocol.strangers))
    return Result(
        rank_1=_percent([right for right, _ in probes]),
        admitted=_percent([right and near for right, near in probes]),
        strangers_admitted=_percent([near for _, near in strangers]) if strangers else None,
    )


def _percent(outcomes: Sequence[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)


def _row(protocol: Protocol) -> Row:
    result = evaluate(protocol)
    returning = len(protocol.probes), result.rank_1, result.admitted
    return [protocol.name, *returning, len(protocol.strangers) or None, result.strangers_admitted]


def main() -> None:
    options = arguments(__doc__, protocols.NAMES).parse_args()
    print_table(
        ["Protocol", "Probes", "Rank-1, %", "Admitted, %", "Strangers", "Strangers admitted, %"],
        (_row(protocols.load(name).thinned(options.stride)) for name in options.protocols),
    )


if __name__ == "__main__":
    main()

"""Is it a person's face? The detector also takes some animals, as surely as it takes a masked person."""

from app.faces import Embedder, Face
from app.faces.search import CERTAIN
from app.recognition.prior import prior
from app.recognition.probe import Probe

_LEAST_STRENGTH = 7.5
_LEAST_EVIDENCE = 0.92  # the detector's confidence, plus half the cosine with the mean face


def is_human(face: Face, embedder: Embedder | None) -> bool:
    if face.confidence >= CERTAIN:
        return True
    likeness = float(Probe.of(face, None).shown.ravel() @ prior().nobody[0].ravel())
    if face.confidence + likeness / 2 < _LEAST_EVIDENCE:
        return False
    return embedder is None or embedder.strength(face.chip) >= _LEAST_STRENGTH

"""The other faces in a photo, once the search has found the nearest."""

from app.faces.detector import Detection
from app.faces.search import CREDIBLE, LIKELY, Glance, Search

CONFIRMED = 0.7  # by a close-up. Less is often clutter, and more would lose faces in masks
MAX_FACES = 20
MAX_CLOSE_UPS = 2 * MAX_FACES  # a photo full of things like faces must not cost without end


def count(search: Search, nearest: Detection) -> int:
    """From the glances that were taken anyway, so small faces are missed."""
    return 1 + len(_others(search, nearest, LIKELY))


def every_face(search: Search, nearest: Detection) -> tuple[list[Detection], int]:
    """The nearest face and then the largest others, up to MAX_FACES; and how many there are in all."""
    search.look_finely()
    others = _others(search, nearest, CREDIBLE)
    read = [search.read(*other) for other in others[:MAX_CLOSE_UPS]]
    faces = [nearest, *(face for face in read if face.confidence >= CONFIRMED)]
    unread = sum(face.confidence >= LIKELY for face, _ in others[MAX_CLOSE_UPS:])
    return faces[:MAX_FACES], len(faces) + unread


def _others(search: Search, nearest: Detection, confidence: float) -> list[tuple[Detection, Glance]]:
    """The most convincing view of each, largest first."""
    kept: list[tuple[Detection, Glance]] = []
    for face, glance in sorted(search.seen(), key=lambda view: -view[0].confidence):
        known = [nearest, *(other for other, _ in kept)]
        if face.confidence >= confidence and not any(map(face.is_same_face, known)):
            kept.append((face, glance))
    return sorted(kept, key=lambda view: -view[0].area)

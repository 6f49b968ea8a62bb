"""From a stored face to its template. Enrolment, a rebuild and a repair all make the very same one."""

from PIL.Image import DecompressionBombError

from app.faces import Face
from app.faces.alignment import CHIP
from app.problems import Problem
from app.recognition import Arrays, Recogniser
from app.store import arrays, photos
from app.store.tables import Record


def fingerprint(recogniser: Recogniser) -> str:
    """Stored templates and learnt arrays can be used only by a server for which this is equal."""
    return f"{recogniser.fingerprint} arrays/{arrays.FORMAT}"


def require_compatible(recogniser: Recogniser, head: Record) -> None:
    if head.fingerprint != fingerprint(recogniser):
        detail = (
            "Another server has rebuilt the gallery with other weights or another version of rdlrr. "
            "Give every replica the same, and restart this one."
        )
        raise Problem(503, "model_mismatch", detail, retry_after=5)


def had_network(fingerprint: str | None, input: str) -> bool:
    """When 0.1.0 was killed in a rebuild it left no fingerprint, and then it may have had one."""
    return "+" in fingerprint if fingerprint else input == "photos"


def template_of(recogniser: Recogniser, face: bytes) -> Arrays:
    return recogniser.template(Face.from_bytes(face))


def remake(recogniser: Recogniser, photo: Record) -> Arrays | None:
    """None if the stored face is damaged: what is left of it might pass for somebody else."""
    if photos.is_damaged(photo.face, photo.checksum):
        return None
    # 0.1.0 kept no checksum, so of its faces only those that won't open as a face can be told apart.
    try:
        face = Face.from_bytes(photo.face)
    except (OSError, SyntaxError, ValueError, DecompressionBombError):
        return None
    return recogniser.template(face) if face.is_crop or face.photo_size == (CHIP, CHIP) else None

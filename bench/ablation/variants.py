"""A variant runs a protocol with a part of the product replaced, so the product needs no switches."""

from collections.abc import Callable
from unittest.mock import patch

from app.recognition import Recogniser
from bench import direct
from bench.direct import Faces, Result

Variant = Callable[[Faces, Recogniser], Result]


def replacing(target: str, new: object, then: Variant = direct.run) -> Variant:
    def run(faces: Faces, recogniser: Recogniser) -> Result:
        with patch(f"app.recognition.{target}", new):
            return then(faces, recogniser)

    return run

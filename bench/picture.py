"""Make docs/picture.png: X, DZ and E of a public-domain portrait in drawn sunglasses, as a server answers.

The portrait is NASA's, of the astronaut Eileen Collins, from scikit-image (`pip install scikit-image`).
There is only one, so the enrolled photos and the probe are different views of it on a 3D head.
"""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from app.scratch import scratch_server
from bench.heads import filmed, head
from bench.weights import photo_reader
from kiosk import Client, Photo
from kiosk.pictures import side_by_side

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "picture.png"
ENROLLED_DEGREES = (-9, -4, 0)
PROBE_DEGREES = 7


def main() -> None:
    portrait = Path(str(distribution("scikit-image").locate_file("skimage/data/astronaut.png"))).read_bytes()
    face = photo_reader().nearest_face(portrait)
    bare, covered, rng = head(portrait, face), head(portrait, face, "sunglasses"), np.random.default_rng(0)
    photos = [Photo(f"{degrees}.jpg", filmed(bare.turned(degrees), rng)) for degrees in ENROLLED_DEGREES]
    with scratch_server(RDLRR_INPUT="photos") as server, Client(server.url, server.key) as client:
        client.enroll("astronaut", photos, wait=True)
        answer = client.identify(filmed(covered.turned(PROBE_DEGREES), rng), images=True)
    side_by_side(answer).save(PICTURE, optimize=True)
    print(f"Wrote {PICTURE}: {answer['decision']}, with {answer['occlusion']:.0%} of the face hidden")


if __name__ == "__main__":
    main()

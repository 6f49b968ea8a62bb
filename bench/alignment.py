"""Fit the landmark template on lfw/train, and compare our chips with those that dlib cuts for itself."""

import importlib.util
from pathlib import Path
from typing import Any

import dlib
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from app.faces import CHIP, Face, FaceReader, load_embedder
from app.faces.alignment import EMBEDDED, MARGIN, MIRRORED_ORDER
from app.faces.geometry import Transform, move, rotation, shift
from app.faces.photo import Photo
from bench.faces import weights
from bench.protocols import DATA

CENTRE = (EMBEDDED - 1) / 2
LFW_CENTRE = (125, 125)


def dlibs_transform(shape: Any) -> Transform:
    """From a photo to the 150×150 chip that dlib would cut from it."""
    details = dlib.get_face_chip_details(shape, EMBEDDED, 0.25)
    left, top, right, bottom = (getattr(details.rect, side)() for side in ("left", "top", "right", "bottom"))
    turn = rotation((EMBEDDED - 1) / (right - left) * np.exp(-1j * details.angle))
    return shift(CENTRE, CENTRE) @ turn @ shift(-(left + right) / 2, -(top + bottom) / 2)


def separation(embeddings: list[NDArray[np.float32]], people: list[int]) -> str:
    distances, same = pdist(np.array(embeddings)), pdist(np.array(people, float)[:, np.newaxis]) == 0
    genuine, impostor = distances[same], distances[~same]
    d_prime = (impostor.mean() - genuine.mean()) / np.sqrt((impostor.var() + genuine.var()) / 2)
    accepted = np.mean(genuine < np.quantile(impostor, 0.001))
    return f"d′ {d_prime:.2f}; {accepted:.1%} of genuine pairs at 0.1% of impostor pairs"


def main() -> None:
    models = importlib.util.find_spec("face_recognition_models")
    assert models, "install the dev extra"
    predict = dlib.shape_predictor(
        f"{Path(str(models.origin)).parent}/models/shape_predictor_5_face_landmarks.dat"
    )
    detect = dlib.get_frontal_face_detector()
    with weights() as source:
        reader, embedder = FaceReader("photos", source), load_embedder(source)
    assert embedder, "put dlib's network in RDLRR_MODEL_DIR"

    landmarks, ours, theirs, people = [], [], [], []
    for person, folder in enumerate(sorted((DATA / "lfw" / "train").iterdir())[::5]):
        for path in sorted(folder.iterdir())[:3]:
            photo, face = Photo(path.read_bytes()), reader.probe(path.read_bytes())
            boxes = [box for box in detect(photo.pixels, 0) if box.contains(*LFW_CENTRE)]
            if not boxes or not boxes[0].contains(*face.landmarks[2].astype(int).tolist()):
                continue
            transform = dlibs_transform(predict(photo.pixels, boxes[0]))
            landmarks.append(move(face.landmarks, transform))
            chip = photo.view(shift(MARGIN, MARGIN) @ transform, (CHIP, CHIP))
            ours.append(embedder.embed(face))
            theirs.append(embedder.embed(Face.whole(chip, photo.size)))
            people.append(person)

    mean = np.mean(landmarks, axis=0)
    mirrored = mean[MIRRORED_ORDER] * (-1, 1) + (2 * CENTRE, 0)
    print(f"template, from {len(people)} photos: {((mean + mirrored) / 2).round(1).tolist()}")
    print("our alignment:   ", separation(ours, people))
    print("dlib's alignment:", separation(theirs, people))


if __name__ == "__main__":
    main()

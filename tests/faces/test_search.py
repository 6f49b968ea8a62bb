"""What the search for a face costs, and that its short cuts lose nothing."""

import numpy as np
import pytest
from PIL import Image

from app.faces import Face, FaceReader, Weights
from app.faces.detector import OnnxYuNet
from app.faces.runtime import open_session
from app.faces.weights import YUNET
from app.faces.yunet import HEADS, STRIDES, join_heads
from bench.faces import outcome
from tests.faces.helpers import encoded


@pytest.fixture
def runs(monkeypatch):
    """The shape of each picture that the detector is shown."""
    shapes, detect = [], OnnxYuNet.detect
    monkeypatch.setattr(OnnxYuNet, "detect", lambda *a: shapes.append(a[1].shape[:2]) or detect(*a))
    return shapes


@pytest.fixture(scope="module")
def masked(shared):
    return [Image.open(path).copy() for path in sorted((shared / "data/mfr2").glob("*/*"))[::12]]


def test_the_joined_heads_give_the_makers_numbers(model_dir, scene):
    file = (model_dir / YUNET.name).read_bytes()
    feed = {"input": np.asarray(scene.resize((160, 96)), np.float32).transpose(2, 0, 1)[None]}
    theirs = [open_session(file).run([f"{head}_{stride}" for stride in STRIDES], feed) for head in HEADS]
    (ours,) = open_session(join_heads(file)).run(None, feed)
    ours[:, :2] = 1 / (1 + np.exp(-ours[:, :2]))
    assert ours == pytest.approx(np.hstack([np.hstack(head)[0] for head in theirs]), abs=1e-4)


def test_a_plain_face_takes_one_run_unless_it_must_be_precise(reader, scene, runs):
    rough = reader.nearest_face(encoded(scene), precise=False)
    assert len(runs) == 1
    precise = reader.nearest_face(encoded(scene), precise=True)
    assert len(runs) == 1 + 3
    assert np.abs(rough.landmarks - precise.landmarks).max() < 0.05 * precise.box[2]


@pytest.mark.parametrize("spoil", [lambda scene: scene.rotate(20), lambda scene: scene.rotate(180)])
def test_a_face_that_is_not_plain_is_always_read_precisely(reader, scene, spoil):
    photo = encoded(spoil(scene))
    assert reader.nearest_face(photo, precise=False).digest == reader.nearest_face(photo).digest


def test_without_the_network_every_face_is_read_precisely(reader, model_dir, scene, tmp_path):
    (tmp_path / YUNET.name).symlink_to(model_dir / YUNET.name)
    alone, photo = FaceReader("photos", Weights(tmp_path, tmp_path)), encoded(scene)
    faces = alone.nearest_face(photo, precise=False), *alone.every_face(photo)
    assert [face.digest for face in faces] == [reader.nearest_face(photo, precise=True).digest] * 2


def test_a_mask_seldom_makes_the_whole_photo_turn(reader, masked, runs):
    for image in masked:
        reader.nearest_face(encoded(image.crop((0, 16, 160, 144))))
    assert runs.count((160, 128)) / 2 < len(masked) / 4  # sideways, which takes two runs


def test_masked_faces_are_still_found_upside_down(reader, masked):
    found = (outcome(reader.nearest_face, encoded(image.rotate(180))) for image in masked)
    faces = [face for face in found if isinstance(face, Face)]
    is_upside_down = [face.landmarks[:2, 1].mean() > face.landmarks[3:, 1].mean() for face in faces]
    assert sum(is_upside_down) > 0.7 * len(masked)

"""Our conversion of dlib's network."""

import numpy as np
import pytest

from app.faces import FaceReader, Weights, load_embedder
from app.faces.weights import RESNET
from tests.faces.helpers import encoded


@pytest.fixture(scope="module")
def weights(model_dir, tmp_path_factory):
    return Weights(model_dir, tmp_path_factory.mktemp("cache"))


def test_it_agrees_with_dlib(weights, reader, scene, orl):
    dlib = pytest.importorskip("dlib")
    theirs = dlib.face_recognition_model_v1(str(weights.path(RESNET)))
    for photo in (encoded(scene), orl["s1"][0].read_bytes()):
        face = reader.probe(photo)
        expected = np.array(theirs.compute_face_descriptor(face.chip[21:171, 21:171].copy()))
        assert load_embedder(weights).embed(face) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("input", ["photos", "crops"])
def test_a_person_is_nearest_to_themselves(weights, orl, input):
    reader, embedder = FaceReader(input, weights), load_embedder(weights)
    first, second = (
        np.array([embedder.embed(reader.probe(orl[name][i].read_bytes())) for name in ("s5", "s6", "s10")])
        for i in (0, 1)
    )
    assert np.linalg.norm(first[:, np.newaxis] - second, axis=2).argmin(axis=1).tolist() == [0, 1, 2]


def test_it_is_converted_once(weights, monkeypatch):
    fingerprint = load_embedder(weights).fingerprint
    monkeypatch.delattr("app.faces.resnet.to_onnx")
    assert load_embedder(weights).fingerprint == fingerprint


def test_without_its_file_there_is_no_embedder(tmp_path):
    assert load_embedder(Weights(tmp_path, tmp_path)) is None

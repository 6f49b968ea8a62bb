"""Finding, aligning and checking faces."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from app.faces import CHIP, Face, FaceReader, Weights
from app.faces.alignment import CHIP_LANDMARKS, chip_transform
from app.faces.geometry import move, rotation, scaling, shift, warp
from bench.faces import outcome
from bench.heads import filmed, head
from tests.faces.helpers import encoded, refusal


def likeness(one, other):
    return np.corrcoef(one.grey((24, 20)).ravel(), other.grey((24, 20)).ravel())[0, 1]


def scaled(image, factor):
    return image.resize((round(image.width * factor), round(image.height * factor)))


@pytest.fixture
def face(reader, scene):
    return reader.nearest_face(encoded(scene))


def test_alignment_undoes_any_similarity():
    transform = shift(40, -7) @ rotation(2.5j + 1)
    assert chip_transform(move(CHIP_LANDMARKS, transform)) @ transform == pytest.approx(np.eye(3))


@pytest.mark.parametrize("scale", [0.1, 0.23, 0.37, 0.6])
def test_shrinking_does_not_alias(scale):
    stripes = np.tile(np.array([0, 255], np.uint8), (600, 300))
    assert warp(stripes, scaling(scale, scale), (50, 50))[2:, 2:].std() < 12


@pytest.mark.parametrize("scale", [0.1, 0.37, 1.7])
def test_warping_keeps_positions(scale):
    y, x = np.mgrid[:900, :900]
    spot = (255 * np.exp(-((x - 500) ** 2 + (y - 411) ** 2) * scale**2 / 50)).astype(np.uint8)
    seen = warp(spot, shift(30, 30) @ rotation(scale * np.exp(0.4j)) @ shift(-500, -411), (61, 61))
    assert (np.mgrid[:61, :61] * seen).sum(axis=(1, 2)) / seen.sum() == pytest.approx(30, abs=0.1)


@pytest.mark.parametrize("degrees", [25, 90, 180, 270])
def test_a_turned_photo_gives_an_upright_face(reader, scene, face, degrees):
    assert likeness(reader.portrait(encoded(scene.rotate(degrees, expand=True))), face) > 0.9


def test_a_face_that_fills_the_frame(reader, scene, face):
    x, y, width, height = face.box
    assert likeness(reader.portrait(encoded(scene.crop((x, y, x + width, y + height)))), face) > 0.9


@pytest.mark.parametrize("size", [(640, 480), (1920, 1080), (4000, 3000)])
def test_a_face_60_pixels_wide_in_a_large_frame(reader, scene, face, size):
    frame = Image.new("RGB", size, "grey")
    frame.paste(scaled(scene, 60 / face.box[2]), (300, 200))
    assert likeness(reader.portrait(encoded(frame, "JPEG")), face) > 0.85


def test_a_backlit_face(reader, scene, face):
    x, y, width, height = face.box
    person = Image.new("L", scene.size)
    ImageDraw.Draw(person).ellipse((x - 20, y - 30, x + width + 20, y + height + 30), 255)
    backlit = Image.composite(scene.point(lambda v: v // 10), scene.point(lambda v: 220 + v // 8), person)
    assert likeness(reader.nearest_face(encoded(backlit)), face) > 0.85


def beside_itself(scene, factor):
    frame = Image.new("RGB", (2 * scene.width, scene.height))
    frame.paste(scaled(scene, factor))
    frame.paste(scene, (scene.width, 0))
    return encoded(frame)


def test_the_largest_face_is_taken(reader, scene):
    assert reader.nearest_face(beside_itself(scene, 0.85)).box[0] > scene.width
    assert reader.portrait(beside_itself(scene, 0.5)).box[0] > scene.width


def test_two_equal_faces_are_not_enrolled(reader, scene):
    assert refusal(reader.portrait, beside_itself(scene, 0.95)).code == "several_faces"


@pytest.mark.parametrize(
    ("code", "spoil"),
    [
        ("too_small", lambda scene: scaled(scene, 0.18)),
        ("too_dark", lambda scene: scene.point(lambda v: v // 14)),
        ("blurred", lambda scene: scene.filter(ImageFilter.GaussianBlur(8))),
    ],
)
def test_a_poor_photo_is_identified_but_not_enrolled(reader, scene, code, spoil):
    photo = encoded(spoil(scene))
    assert reader.nearest_face(photo).chip.shape == (CHIP, CHIP, 3)
    assert refusal(reader.portrait, photo).code == code


def test_a_face_turned_away_is_not_enrolled(reader, scene, face):
    photo = filmed(head(encoded(scene), face).turned(60), np.random.default_rng(0))
    assert refusal(reader.portrait, photo).code == "turned_away"


@pytest.mark.parametrize("cover", ["mask", "sunglasses"])
def test_a_covered_face_is_enrolled_and_stays_aligned(reader, scene, face, cover):
    bare, covered = (
        reader.portrait(encoded(Image.fromarray(head(encoded(scene), face, each).turned(0))))
        for each in ("bare", cover)
    )
    assert np.abs(covered.landmarks - bare.landmarks)[:2].max() < 6


def test_a_stored_face_is_the_same_face_without_metadata(reader, scene, face):
    stored = reader.nearest_face(encoded(scene, "JPEG", quality=98, comment=b"at home")).to_bytes()
    assert b"at home" not in stored
    assert likeness(Face.from_bytes(stored), face) > 0.99


def test_the_digest_follows_the_pixels(reader, scene, face):
    assert reader.nearest_face(encoded(scene, "BMP")).digest == face.digest
    assert reader.nearest_face(encoded(scene.rotate(1))).digest != face.digest


def test_threads_get_their_own_answers(reader, orl):
    photos = [paths[0].read_bytes() for paths in orl.values()]
    with ThreadPoolExecutor(4) as pool:
        together = [face.digest for face in pool.map(reader.nearest_face, photos)]
    assert together == [reader.nearest_face(photo).digest for photo in photos]


def test_crops_are_taken_as_given(orl, tmp_path):
    data = orl["s1"][0].read_bytes()
    reader = FaceReader("crops", Weights(tmp_path, tmp_path))
    face = Face.from_bytes(reader.portrait(data).to_bytes())
    assert np.array_equal(face.chip, Image.open(io.BytesIO(data)))
    assert reader.portrait(encoded(Image.new("L", (1, 1)))).grey((48, 40)).shape == (48, 40)
    assert reader.nearest_face(encoded(Image.new("L", (900, 1200)))).chip.shape == (200, 150)


def test_without_weights_yuface_finds_the_same_face(reader, orl, tmp_path):
    pytest.importorskip("yuface")
    built_in = FaceReader("photos", Weights(tmp_path, tmp_path))
    assert "yuface" in built_in.detector_name
    photos = [paths[0].read_bytes() for paths in list(orl.values())[:8]]
    apart = [built_in.portrait(photo).landmarks - reader.nearest_face(photo).landmarks for photo in photos]
    assert np.abs(apart).mean() < 2


def test_with_no_detector_the_refusal_names_the_file(orl, tmp_path, monkeypatch):
    monkeypatch.setattr("app.faces.detector.importlib.util.find_spec", lambda name: None)
    problem = refusal(
        FaceReader("photos", Weights(tmp_path, tmp_path)).nearest_face, orl["s1"][0].read_bytes()
    )
    assert str(tmp_path / "yunet_n_dynamic.onnx") in problem.detail


def test_a_group_selfie_is_not_enrolled(reader, scene, face):
    x, y, width, height = face.box
    portrait = scene.crop((x - 30, y - 40, x + width + 30, y + height + 30))
    selfie = Image.new("RGB", (640, 480), "grey")
    for factor, place in ((0.45, (20, 60)), (0.45, (500, 60)), (1, (190, 120))):
        selfie.paste(scaled(portrait, factor), place)
    assert refusal(reader.portrait, encoded(selfie)).code == "several_faces"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda front: front,
        lambda front: front.point(lambda v: v // 6),
        lambda front: front.filter(ImageFilter.GaussianBlur(8)),
        lambda front: front.rotate(25),
    ],
    ids=["masked", "dark", "blurred", "tilted"],
)
def test_the_person_behind_a_masked_face_never_counts(reader, shared, spoil):
    with Image.open(shared / "data/cases/masked-in-front.jpg") as photo:
        photo.paste(spoil(photo.crop((56, 60, 536, 540))), (56, 60))
        found = outcome(reader.nearest_face, encoded(photo))
    assert found.box[0] < 400 if isinstance(found, Face) else found.code == "no_face"

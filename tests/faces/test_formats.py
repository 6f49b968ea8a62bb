"""However a photo was saved, it gives the same face or a refusal that names the cause."""

import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from app.faces import MAX_PHOTO_BYTES, photo
from app.faces.photo import Photo
from app.problems import Problem
from tests.faces.helpers import encoded, refusal

# The application ignores Pillow's warnings, but pytest resets that filter.
pytestmark = pytest.mark.filterwarnings("ignore:::PIL.*")

Turn = Image.Transpose
STORED_AS = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 56, 3), np.uint8))
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF"]


def deep(image, white=65535, dtype=np.uint16):
    return Image.fromarray((np.asarray(image.convert("L")) / 255 * white).astype(dtype))


SAVERS = {
    "alpha": lambda image: encoded(image.convert("RGBA")),
    "grey with alpha": lambda image: encoded(image.convert("LA")),
    "palette": lambda image: encoded(image.quantize()),
    "16-bit PNG": lambda image: encoded(deep(image)),
    "16-bit PGM": lambda image: encoded(deep(image), "PPM"),
    "12-bit TIFF": lambda image: encoded(deep(image, 4095), "TIFF"),
    "float TIFF": lambda image: encoded(deep(image, 1, np.float32), "TIFF"),
    "CMYK": lambda image: encoded(image.convert("CMYK"), "JPEG"),
    "progressive": lambda image: encoded(image, "JPEG", progressive=True),
    "malformed EXIF": lambda image: encoded(image, "JPEG", exif=b"Exif\0\0MM\0*\xff\xff\0\0junk"),
    "MPO": lambda image: encoded(image, "MPO", save_all=True, append_images=[NOISE]),
    "PGM": lambda image: encoded(image.convert("L"), "PPM"),
    **{name: lambda image, name=name: encoded(image, name) for name in FORMATS},
}


def assert_same_face(found, expected, scale=1):
    assert np.abs(found.landmarks / scale - expected.landmarks).max() < 4
    assert np.abs(found.grey((24, 20)) - expected.grey((24, 20))).mean() < 4


@pytest.mark.parametrize("kind", SAVERS)
def test_every_format_gives_the_same_face(reader, scene, kind):
    assert_same_face(reader.portrait(SAVERS[kind](scene)), reader.nearest_face(encoded(scene)))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("shrink", [1, 2], ids=["usual", "huge"])
def test_exif_orientation_is_undone(format, orientation, shrink, monkeypatch):
    upright = NOISE.resize((7, 5)).resize((140, 100))
    monkeypatch.setattr(photo, "HUGE_PIXELS", 140 * 100 // shrink)
    exif = Image.Exif()
    exif[0x0112] = orientation
    decoded = Photo(encoded(upright.transpose(STORED_AS[orientation]), format, exif=exif))
    assert decoded.size == upright.size
    assert np.abs(decoded.pixels - np.asarray(upright.reduce(shrink), float)).mean() < 3


def test_a_48_megapixel_phone_photo(reader, scene):
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = scene.transpose(Turn.ROTATE_90).resize((423 * 14, 640 * 14), Image.Resampling.NEAREST)
    face = reader.portrait(encoded(stored, "JPEG", exif=exif))
    assert face.photo_size == (640 * 14, 423 * 14)
    assert_same_face(face, reader.nearest_face(encoded(scene)), scale=14)


def test_a_phones_64_megapixels_are_accepted():
    assert Photo(encoded(Image.new("L", (9248, 6936)), "JPEG")).size == (9248, 6936)


@pytest.mark.parametrize("kind", SAVERS)
def test_a_huge_photo_is_kept_at_half_its_width_and_gives_the_same_face(reader, scene, kind, monkeypatch):
    expected = reader.nearest_face(encoded(scene))
    data = SAVERS[kind](scene.resize((scene.width * 2, scene.height * 2), Image.Resampling.NEAREST))
    monkeypatch.setattr(photo, "HUGE_PIXELS", 2 * scene.width * scene.height)
    assert Photo(data).pixels.shape[:2] == (scene.height, scene.width)
    assert_same_face(reader.nearest_face(data), expected, scale=2)


@pytest.mark.parametrize("format", FORMATS)
def test_a_large_photo_is_told_before_it_is_decoded(format, monkeypatch):
    file = io.BytesIO(encoded(NOISE, format))
    assert not photo.is_large(file)
    monkeypatch.setattr(photo, "LARGE_PIXELS", NOISE.width * NOISE.height - 1)
    assert photo.is_large(file)
    assert file.tell() == 0


def test_heic_is_read_with_its_extra(reader, scene):
    pytest.importorskip("pillow_heif")
    assert_same_face(reader.nearest_face(encoded(scene, "HEIF")), reader.nearest_face(encoded(scene)))


def test_heic_without_its_extra_gets_advice(monkeypatch):
    monkeypatch.setattr(photo, "_FORMATS", FORMATS)
    problem = refusal(Photo, b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(100))
    assert (problem.status, problem.code) == (415, "unsupported_format")
    assert "[heic]" in problem.detail


def test_no_png_of_the_suite_holds_a_face(reader, shared):
    files = list((shared / "data/pngsuite").glob("*.png"))
    assert {refusal(reader.nearest_face, file.read_bytes()).code for file in files} == {"no_face"}


@pytest.mark.parametrize("size", [(1, 1), (20000, 1), (2, 20000)])
def test_a_sliver_holds_no_face(reader, size):
    assert refusal(reader.nearest_face, encoded(Image.new("RGB", size), "JPEG")).code == "no_face"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kept", [40, 900])
def test_a_cut_off_file_is_called_so(format, kept):
    assert "cut off" in refusal(Photo, encoded(NOISE, format)[:kept]).detail


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"%PDF-1.7", "not an image"), (encoded(NOISE, "PCX"), "supported format")],
    ids=["empty", "PDF", "unlisted format"],
)
def test_other_files_are_refused_by_cause(data, cause):
    assert cause in refusal(Photo, data).detail


@pytest.mark.parametrize("side", [8100, 11000, 60000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = encoded(NOISE)
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    problem = refusal(Photo, png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    assert (problem.status, problem.code) == (413, "too_large")


def test_too_many_bytes_are_refused():
    assert refusal(Photo, encoded(NOISE) + bytes(MAX_PHOTO_BYTES)).code == "too_large"


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.sampled_from(FORMATS), st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_is_decoded_or_refused(format, place, damage):
    data = bytearray(encoded(NOISE, format))
    data[place : place + len(damage)] = damage
    try:
        outcome = Photo(bytes(data)).pixels.shape[2]
    except Problem as problem:
        outcome = problem.status
    assert outcome in (3, 413, 415, 422)

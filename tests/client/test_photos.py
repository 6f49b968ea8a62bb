"""Every form of a photo reaches the server as the same picture."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from app.faces.photo import Photo as Decoded
from kiosk import BadInput, Photo, photos
from kiosk.photos import as_photo, as_photos

RGB = np.random.default_rng(0).integers(0, 256, (12, 8, 3), np.uint8)


def seen(photo):
    return Decoded(as_photo(photo).data).pixels


@pytest.fixture
def path(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "ada.png")
    return tmp_path / "ada.png"


def test_each_form_holds_the_same_pixels(path):
    data = path.read_bytes()
    with path.open("rb") as file, Image.open(path) as image:
        files = [path, str(path), data, memoryview(data), file, io.BytesIO(data), Photo("mine", data)]
        arrays = [RGB, RGB / 255, RGB.astype(int), RGB.astype(np.float32), RGB[..., ::-1].copy()[..., ::-1]]
        for form in [*files, image, image.convert("RGBA"), image.convert("CMYK"), *arrays]:
            assert np.array_equal(seen(form), RGB)
    assert np.array_equal(seen(RGB[..., :1])[..., 0], RGB[..., 0])


@pytest.mark.parametrize("lossless_pixels", [0, photos.LOSSLESS_PIXELS])
def test_an_opened_phone_photo_is_upright_and_leaves_its_other_tags_behind(monkeypatch, lossless_pixels):
    monkeypatch.setattr(photos, "LOSSLESS_PIXELS", lossless_pixels)
    exif, file = Image.Exif(), io.BytesIO()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Ada Byron"})
    Image.fromarray(RGB).save(file, "JPEG", exif=exif)
    assert seen(Image.open(file)).shape == seen(file.getvalue()).shape == (8, 12, 3)
    assert b"Byron" not in as_photo(Image.open(file)).data


def test_one_photo_need_not_be_in_a_list(path):
    for one in (path, str(path), b"photo", io.BytesIO(b"a\nb"), RGB, Image.fromarray(RGB), Photo("a", b"")):
        assert len(as_photos(one)) == 1
    assert [photo.name for photo in as_photos(iter([path, RGB]))] == ["ada.png", "photo-2"]


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (None, "not NoneType"),
        ("https://example.org/ada.jpg", "can't be read"),
        (io.StringIO("text"), "'rb'"),
        (RGB.transpose(2, 0, 1), r"not \(3, 12, 8\)"),
        (RGB[:0], r"not \(0, 8, 3\)"),
        (RGB - 128.0, "from 0 to 255"),
        (RGB * np.nan, "from 0 to 255"),
    ],
)
def test_what_is_no_photo_is_refused_with_its_cause(photo, cause):
    with pytest.raises(BadInput, match=cause):
        as_photo(photo)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(BadInput, match="40 MiB"):
        as_photo(io.BytesIO(bytes(41 * 2**20)))


def test_the_server_knows_a_person_in_any_form(admin, faces):
    first, second, third = faces["ada"][:3]
    with Image.open(second) as image, Image.open(third) as other:
        admin.enroll("ada", [first, image, np.asarray(other)], wait=True)
        assert admin.identify(np.asarray(image))["subject"] == "ada"
    assert admin.verify("ada", first)["decision"] == "match"

"""A photo gives the same answer, and meets the same limits, however a program sends it."""

import base64
import codecs
import io
import json
import threading
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from PIL import Image

from app.api import encodings, photo_form
from app.faces import MAX_PHOTO_BYTES
from tests.support.server import refusal


@pytest.fixture
def kind():
    return "sqlite"


@pytest.fixture
def photo(people):
    return people[0][2].read_bytes()


def b64(data):
    return base64.b64encode(data).decode()


def typed(media_type, content):
    return {"content": content, "headers": {"content-type": media_type}}


def escaped(photo, character, escape):
    return typed("application/json", json.dumps({"image": b64(photo)}).replace(character, escape))


WAYS = {
    "base64": lambda photo: {"json": {"image": b64(photo)}},
    "data URI": lambda photo: {"json": {"image": f"data:image/png;base64,{b64(photo)}"}},
    "lines of base64": lambda photo: {"json": {"image": base64.encodebytes(photo).decode()}},
    "URL-safe": lambda photo: {"json": {"image": base64.urlsafe_b64encode(photo).decode().rstrip("=")}},
    "PHP's escapes": lambda photo: escaped(photo, "/", r"\/"),
    ".NET's escapes": lambda photo: escaped(photo, "+", r"\u002B"),
    "a byte order mark": lambda photo: {
        "content": codecs.BOM_UTF8 + b' {"image": "%s"}' % b64(photo).encode()
    },
    "JSON as fetch labels it": lambda photo: typed("text/plain", json.dumps({"image": b64(photo)})),
    "raw": lambda photo: typed("image/x-portable-graymap", photo),
    "raw with no type": lambda photo: {"content": photo},
    "raw as curl labels it": lambda photo: typed("application/x-www-form-urlencoded", photo),
    "raw in chunks": lambda photo: {"content": iter([photo[:10], photo[10:]])},
    "bare base64": lambda photo: {"content": b64(photo)},
    "a part with no file name": lambda photo: {"files": {"image": (None, photo)}},
    "a part with a data URI": lambda photo: {"files": {"image": (None, f"data:;base64,{b64(photo)}")}},
}


def test_every_way_of_sending_a_photo_gives_the_same_answer(admin, ada, photo):
    admin.settled()
    expected = admin.post("/identify", files={"image": ("a.pgm", photo)}).json()
    assert expected["subject"] == "ada"
    for way, request in WAYS.items():
        assert admin.post("/identify", **request(photo)).json() == expected, way


def test_a_photo_too_big_for_memory_comes_through_whole(admin):
    noise = np.random.default_rng(0).integers(0, 255, (2200, 2200), np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), "BMP")
    expected = admin.identify(file.getvalue()).raise_for_status().json()
    for way in ("base64", "raw", "a part with no file name", "a part with a data URI"):
        assert admin.post("/identify", **WAYS[way](file.getvalue())).json() == expected, way


def test_json_enrols_and_verifies_under_the_names_of_the_form(admin, people, photo):
    images = [b64(path.read_bytes()) for path in people[0][:2]]
    details = {"display_name": "Zoë", "groups": ["Day", "Night"], "consent": None, "new": True}
    enrolled = admin.post("/enroll", json={"images": [*images, b64(b"x")], "subject": 1042, **details}).json()
    assert [image["error"] for image in enrolled["images"]] == [None, None, "unreadable_image"]
    person = admin.get(f"/subjects/{enrolled['subject_id']}").json()
    assert (person["subject"], person["display_name"], person["groups"]) == ("1042", "Zoë", ["Day", "Night"])
    assert admin.post("/verify", json={"subject": "1042", "image": images[0]}).json()["decision"] == "match"
    again = {"subject": "1042", "images": b64(photo), "force": True}
    assert refusal(admin.post("/enroll", json=again | {"new": True})) == (409, "subject_exists")
    assert admin.post("/enroll", json=again | {"new": False}).json()["images"][0]["added"]


@pytest.mark.parametrize(
    ("path", "request_", "words"),
    [
        ("/identify", {}, "the photo itself as the body"),
        ("/identify", {"files": {"file": b"x"}}, "Send `image` as a part"),
        ("/identify", {"data": {"image": "abc"}}, "Send `image` as a part"),
        ("/identify", {"files": {"image": (None, "door.jpg")}}, "put @ before"),
        ("/identify", {"json": {"image": __file__}}, "never fetches a path or a URL"),
        ("/identify", {"json": {"image": "https://example.org/a.jpg"}}, "never fetches a path or a URL"),
        ("/identify", {"json": {"image": None}}, "no photo came"),
        ("/identify", {"json": {"img": "AAAA"}}, "img: there is no such field. Use image"),
        ("/identify", {"json": {"image": {"data": "AAAA"}}}, "image: send one value"),
        ("/identify", {"json": ["AAAA"]}, "send a JSON object"),
        ("/identify", typed("application/json", '{"image": "AAAA'), "not valid JSON"),
        ("/identify", typed("application/json", '{"image": "AAAA"}'.encode("utf-16")), "UTF-8"),
        ("/identify", typed("application/json", '{"image": 1e%s}' % ("9" * 9000)), "not valid JSON"),
        ("/identify", typed("application/json", "[" * 30_000), "not valid JSON"),
        ("/identify", typed("application/json", '{"\\ud800": 1}'), "no such field"),
        ("/verify", typed("application/json", '{"image": "AAAA", "subject": "\\ud800"}'), "subject: "),
        ("/verify", typed("image/png", b"\x89PNG"), "or as base64 in a JSON object"),
        ("/verify", {"json": {"image": "AAAA"}}, "subject: Field required"),
        ("/verify", {"json": {"image": "AAAA", "subject": ["a", "b"]}}, "subject: send one value"),
        ("/verify", {"json": {"image": "AAAA", "subject": "a\0b"}}, "control characters"),
        ("/enroll", {"json": {"images": [["AAAA"]]}}, "images: send a list of strings"),
        ("/enroll", {"json": {"images": ["AAAA"] * 101}}, "at most 100"),
        ("/enroll", {"json": {"groups": ["a"] * 2000}}, "fewer than 1000"),
        ("/enroll", {"json": {"consent": "a" * 20_000}}, "consent: this is too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_request_is_told_what_to_send(admin, path, request_, words):
    answer = admin.post(path, **request_)
    assert refusal(answer) == (422, "invalid_request")
    assert words in answer.json()["detail"]


def test_the_limits_are_on_the_photo_and_not_on_its_base64(admin, photo):
    Image.new("1", (9000, 9000)).save(file := io.BytesIO(), "PNG")
    largest = photo.ljust(MAX_PHOTO_BYTES)
    assert admin.post("/identify", json={"image": b64(largest)}).status_code == 200
    for way in ("base64", "raw"):
        assert refusal(admin.post("/identify", **WAYS[way](largest + b" "))) == (413, "too_large")
        assert refusal(admin.post("/identify", **WAYS[way](file.getvalue()))) == (413, "too_large")


def test_an_endless_string_is_refused_before_it_fills_the_memory(admin, monkeypatch):
    monkeypatch.setattr(encodings, "MAX_PHOTO_BYTES", 2**20)
    assert refusal(admin.post("/enroll", json={"images": ["A" * 2**21]})) == (413, "too_large")


@seed(0)
@given(
    st.dictionaries(st.sampled_from("ab"), st.lists(st.text('"\\/é\n,]}x'))), st.integers(1, 9), st.booleans()
)
def test_json_read_in_pieces_is_what_json_reads_whole(fields, chunk, ensure_ascii):
    file = io.BytesIO(json.dumps(fields, ensure_ascii=ensure_ascii).encode())
    with patch.object(encodings, "_CHUNK", chunk):
        read = list(encodings.json_fields(file, "ab", "ab"))
    assert read == [(name, value) for name, values in fields.items() for value in values]


def test_base64_is_decoded_on_the_routes_own_threads(admin, photo, monkeypatch):
    threads = []

    def decode(*arguments):
        threads.append(threading.current_thread().name.partition("_")[0])
        return encodings.from_base64(*arguments)

    monkeypatch.setattr(photo_form, "from_base64", decode)
    for way in ("base64", "bare base64", "a part with a data URI"):
        admin.post("/identify", **WAYS[way](photo))
    admin.post("/enroll", json={"subject": "ada", "images": [b64(photo)]})
    assert threads == ["faces", "faces", "faces", "enrol"]


def test_the_api_docs_offer_each_way(admin):
    paths = admin.get("/openapi.json").json()["paths"]
    identify, enroll = (paths[path]["post"]["requestBody"]["content"] for path in ("/identify", "/enroll"))
    assert identify.keys() - enroll.keys() == {"application/octet-stream"}
    assert enroll["application/json"]["schema"]["properties"]["images"]["items"]["type"] == "string"

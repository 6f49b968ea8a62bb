"""Decisions on the ORL photos, with nothing but what `make test` installs: no ../shared and no weights."""

import importlib.util
import sqlite3
from contextlib import closing

import pytest

from tests.support.command_line import run_rdlrr
from tests.support.photos import in_a_scarf, side_by_side
from tests.support.server import Api, running_server

PEOPLE, EACH = 10, 6
KNOWN_IN_A_SCARF = {"s5", "s12", "s13"}  # with no network, others may have to uncover

whole_photos = pytest.mark.parametrize("site", ["photos"], indirect=True)


@pytest.fixture(scope="module")
def albums(orl):
    return {name: photos for name, photos in orl.items() if len(photos) > EACH}


@pytest.fixture(scope="module", params=["crops", "photos"])
def site(request, albums):
    if request.param == "photos" and not importlib.util.find_spec("yuface"):
        pytest.skip("needs the built-in face detector, which has no wheel for this platform")
    with running_server(RDLRR_INPUT=request.param) as server, Api(server.url, server.key) as admin:
        for name in list(albums)[:PEOPLE]:
            admin.enroll(name, albums[name][:EACH]).raise_for_status()
        admin.settled()
        yield server


@pytest.fixture
def admin(site):
    with Api(site.url, site.key) as admin:
        yield admin


@pytest.fixture(scope="module")
def group(albums):
    """A stranger between two enrolled people, of whom the last is the nearest."""
    return side_by_side((albums["s5"][EACH], 184), (albums["s20"][0], 130), (albums["s12"][EACH], 276))


def test_covered_faces_are_recognised_and_never_as_somebody_else(admin, albums):
    answers = {name: admin.identify(in_a_scarf(albums[name][EACH])).json() for name in list(albums)[:PEOPLE]}
    assert all(answer["subject"] in (name, None) for name, answer in answers.items())
    for name in KNOWN_IN_A_SCARF:
        assert (answers[name]["subject"], answers[name]["occlusion"] > 0.2) == (name, True)


def test_strangers_are_refused_bare_and_covered(admin, albums):
    photos = [albums[name][0] for name in list(albums)[PEOPLE:]]
    answers = [admin.identify(photo).json() for photo in [*photos, *map(in_a_scarf, photos)]]
    assert {answer["decision"] for answer in answers} == {"unknown"}


@whole_photos
def test_a_photo_is_not_enrolled_twice_though_another_release_cut_its_face(site, admin, albums):
    name = next(iter(albums))
    with closing(sqlite3.connect(site.data_dir / "rdlrr.sqlite3")) as database, database:
        database.execute("UPDATE photos SET digest = 'of other pixels'")
    answer = admin.enroll(name, albums[name][:EACH]).json()
    assert [(image["added"], image["error"]) for image in answer["images"]] == [(False, None)] * EACH
    assert len({image["id"] for image in answer["images"]}) == EACH


@whole_photos
def test_every_face_is_answered_and_recorded_largest_first(admin, group):
    plain, answer = admin.identify(group).json(), admin.identify(group, faces="all").json()
    faces = answer.pop("faces")
    assert [face["subject"] for face in faces] == ["s12", "s5", None]
    assert plain == answer == faces[0]
    assert plain["faces_seen"] == 3
    events = admin.get("/audit", params={"action": "identify", "limit": 3}).json()["items"]
    assert sorted(event["outcome"] for event in events) == ["match", "match", "unknown"]


@whole_photos
def test_a_kiosk_learns_no_more_of_each_face_than_of_one(site, admin, group):
    with Api(site.url, admin.post("/keys", json={"name": "k", "role": "kiosk"}).json()["key"]) as kiosk:
        faces = kiosk.identify(group, faces="all").json()["faces"]
    assert not any("candidates" in face for face in faces)
    assert [faces[-1][field] for field in ("score", "reason", "recovered_image", "error_image")] == [None] * 4


@whole_photos
def test_the_command_names_the_nearest_face_and_lists_them_all(site, group, tmp_path):
    (tmp_path / "group.png").write_bytes(group)
    said = run_rdlrr("identify", tmp_path / "group.png", RDLRR_URL=site.url, RDLRR_KEY=site.key).stdout
    nearest, table = said.split("3 faces, largest first:\n")
    assert nearest.startswith("match: s12\n")
    assert [row.partition("  ")[0] for row in table.splitlines()[1:]] == [
        "match: s12",
        "match: s5",
        "unknown",
    ]

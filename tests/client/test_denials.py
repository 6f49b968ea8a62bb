import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from kiosk import Client
from tests.support.server import eventually


@pytest.fixture
def frames(shared):
    return [path.read_bytes() for path in sorted((shared / "data/caltech/c01").iterdir())[:3]]


@pytest.fixture
def kiosk(server, admin, rdlrr, frames):
    """Of a door that keeps faces, and does not admit Ada."""
    admin.enroll("ada", frames[0])
    assert "3 days" in rdlrr("doors", "add", "Lab", "--no-challenge", "--groups", "Lab", "--keep-faces", 3)
    with Client(
        server.url, rdlrr("keys", "create", "Lab", "--role", "kiosk", "--door", "Lab").strip()
    ) as kiosk:
        yield kiosk


def test_a_denied_face_is_listed_saved_added_and_erased(rdlrr, admin, kiosk, frames, tmp_path):
    for frame in frames[1:]:
        for _ in range(3):
            kiosk.watch(frame)
        kiosk.stop_watching()
    last, first = json.loads(rdlrr("denials", "--subject", "ada", "--json"))
    assert "not_in_group  ada      ada" in rdlrr("denials", "--door", "Lab")

    rdlrr("denials", "save", first["id"], tmp_path / "face.jpg")
    assert (tmp_path / "face.jpg").read_bytes() == admin.denied_face(first["id"])
    rdlrr("denials", "add", first["id"], "ada", input="n\n", exit_code=1)
    rdlrr("denials", "add", first["id"], "ada", "--yes")
    rdlrr("denials", "erase", last["id"], "--yes")

    assert admin.subject(first["subject_id"])["images"] == 2
    assert [event["has_face"] for event in json.loads(rdlrr("denials", "--door", "Lab", "--json"))] == [
        False
    ] * 2


def test_a_face_is_added_live(rdlrr, admin, kiosk, frames):
    with ThreadPoolExecutor() as pool:
        command = pool.submit(rdlrr, "doors", "capture", "Lab", "--add-to", "ada", input="y\n")
        eventually(lambda: kiosk.watch(frames[1]) and command.done())
    assert "Added the face to ada" in command.result()
    assert [person["images"] for person in admin.subjects()] == [2]

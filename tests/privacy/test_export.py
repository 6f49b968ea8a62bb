"""A person's own data, and the record of who looked."""

import io
import json
import zipfile
from uuid import uuid4

import numpy as np

from app.privacy import export
from app.store import subjects, tables
from tests.support.server import on_sqlite_only, refusal

MARKUP = "<script>alert(1)</script> Ада"


def events(admin, action):
    return admin.get("/audit", params={"action": action}).json()["items"]


def test_an_export_holds_all_of_one_person_and_nothing_of_another(server, admin, ada, people, monkeypatch):
    monkeypatch.setattr(export, "EVENT_BATCH", 2)
    path = f"/subjects/{ada['subject_id']}"
    admin.enroll("bob", people[1][:3], display_name="Robert", force=True)
    admin.patch(path, json={"display_name": MARKUP, "consent": "signed 2026-03-02", "groups": ["lab"]})
    admin.patch(path, json={"badges": ["004471"], "pin": "8264"}).raise_for_status()
    _, kiosk = server.door()
    for photos in people[:2]:
        assert kiosk.attempt(photos[:3])["outcome"] == "granted"
    faces = [admin.get(f"{path}/images/{image['id']}").content for image in ada["images"]]

    archive = zipfile.ZipFile(io.BytesIO(admin.get(f"{path}/export").raise_for_status().content))

    data, page = json.loads(archive.read("data.json")), archive.read("index.html").decode()
    assert data["details"].items() >= {"display_name": MARKUP, "consent": "signed 2026-03-02"}.items()
    assert (data["details"]["badges"], data["details"]["pin"]) == (["004471"], True)
    assert [archive.read(photo["face"]) for photo in data["photos"]] == faces
    assert all(np.load(archive.open(photo["template"])).files for photo in data["photos"])
    actions = ["export_subject", *["view_image"] * 3, "attempt", *["update_subject"] * 2, "enroll"]
    assert [event["action"] for event in data["events"]] == actions
    for shown in (
        "&lt;script&gt;alert(1)&lt;/script&gt; Ада",
        "signed 2026-03-02",
        "lab",
        "Front",
        "faces/3.png",
    ):
        assert shown in page
    assert not any(other in page + json.dumps(data) for other in ("Robert", "bob"))


def test_no_detail_of_a_person_is_forgotten():
    derived = subjects.derived({"subject": "ada"})
    bookkeeping = {"id", "shard_id", "images", "admin_limits", "changed_by_hand", "listed_files", "lapsed"}
    assert {*export.DETAILS, *derived, *bookkeeping} == {*tables.subjects.c.keys()}


@on_sqlite_only
def test_viewing_a_face_and_each_export_is_an_event(server, admin, ada):
    other = server.holder_of("admin")
    path, photo = f"/subjects/{ada['subject_id']}", ada["images"][0]["id"]
    for address in (
        f"{path}/images/{photo}",
        f"{path}/export",
        "/model/export",
        "/audit.csv",
        "/attendance.csv",
    ):
        other.get(address).raise_for_status()
    assert refusal(other.get(f"{path}/images/{uuid4()}")) == (404, "image_not_found")
    assert refusal(other.get(f"/subjects/{uuid4()}/export")) == (404, "subject_not_found")

    [viewed], [exported] = events(admin, "view_image"), events(admin, "export_subject")
    assert (viewed["subject"], viewed["target_id"], exported["subject"]) == ("ada", photo, "ada")
    for action in ("view_image", "export_subject", "export_model", "export_events", "export_attendance"):
        assert [event["key_id"] for event in events(admin, action)] == [other.get("/me").json()["id"]]

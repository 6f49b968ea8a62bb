"""What is known and kept of a denial, who is told, and what erases it."""

import base64
import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from pydantic import SecretStr
from sqlalchemy import func, select

from app.access import captures, denials
from app.backup.archive import open_archive, write_archive
from app.backup.restoring import restore
from app.privacy.retention import erase_due
from app.store import kept_faces, tables
from tests.support.server import eventually, on_sqlite_only, refusal
from tests.support.webhook import webhook_inbox

DAY = timedelta(days=1)
FOR_ADMINS = (
    "nearest_id",
    "nearest_subject",
    "nearest_name",
    "nearest_score",
    "threshold",
    "covered",
    "has_face",
)


@pytest.fixture
def settings(settings, model_dir):
    return settings.model_copy(
        update={"input": "photos", "model_dir": model_dir, "kiosk_rate": 1000, "cooldown_after": 99}
    )


@pytest.fixture
def photos(shared):
    sitters = {"ada": "c01", "bob": "c02", "stranger": "c04"}
    folders = {name: shared / "data/caltech" / sitter for name, sitter in sitters.items()}
    return {
        name: [path.read_bytes() for path in sorted(folder.iterdir())[:4]] for name, folder in folders.items()
    }


@pytest.fixture
def ada(admin, photos):
    """The only person, and so the nearest to every stranger."""
    return admin.enroll("ada", photos["ada"][:1], display_name="Ada Byron").json()["subject_id"]


@pytest.fixture
def door(server):
    """It keeps faces, and admits nobody."""
    return server.door(keep_faces_days=2, groups=["Nobody"], pin=True)


@pytest.fixture
def deny(server, door, photos):
    def deny(*who, kiosk=door[1], **fields):
        frames = [photos[name][1] for name in (who * 3)[:3]]
        assert kiosk.attempt(frames, **fields)["outcome"] == "denied"
        return server.last_attempt()

    return deny


def events(client, **filters):
    return client.get("/audit", params=filters).json()["items"]


def kept(admin):
    return [event["id"] for event in events(admin, action="attempt")[::-1] if event["has_face"]]


def face_of(event):
    return f"/audit/{event['id']}/face"


def pieces(face):
    return [face[start : start + 24] for start in range(1000, len(face) - 24, len(face) // 8)]


def test_a_denial_is_a_possible_match_of_the_nearest_person(admin, ada, deny):
    event = deny("stranger")
    assert (event["subject_id"], event["nearest_id"], event["nearest_name"]) == (None, ada, "Ada Byron")
    assert event["score"] == event["nearest_score"] < event["threshold"]
    assert 0 <= event["covered"] < 0.3
    assert events(admin, subject_id=ada, outcome="denied", possible_matches=True) == [event]
    assert events(admin, subject_id=ada, outcome="denied") == []


@on_sqlite_only
def test_a_borrowed_badge_shows_who_carried_it(admin, ada, deny, photos):
    admin.enroll("bob", photos["bob"][:1])
    event = deny("bob", badge="ada")
    assert (event["subject"], event["nearest_subject"]) == ("ada", "bob")
    assert event["score"] < event["threshold"] < event["nearest_score"]


@on_sqlite_only
def test_only_an_admin_learns_who_was_nearest(server, admin, ada, deny):
    with webhook_inbox() as inbox:
        admin.post("/receivers", json={"name": "Guards", "target": inbox.target, "names": True})
        admin.get(face_of(event := deny("stranger"))).raise_for_status()
        admin.delete(face_of(event)).raise_for_status()
        assert inbox.types(1) == ["door.denied"]
    viewer, at_door = server.holder_of("viewer"), {"door_id": event["door_id"]}
    told = [
        json.dumps(inbox.taken),
        *(viewer.get(path, params=at_door).text for path in ("/audit", "/audit.csv")),
    ]
    assert not [text for text in told if ada in text or "Ada" in text]
    assert {each[name] for each in events(viewer) for name in FOR_ADMINS} == {None}
    assert [each["action"] for each in events(viewer, subject_id=ada, possible_matches=True)] == ["enroll"]
    assert events(viewer, action="view_denied_face") == []
    rows = csv.DictReader(io.StringIO(admin.get("/audit.csv?outcome=denied").text))
    assert [row["nearest_name"] for row in rows] == ["Ada Byron"]


@on_sqlite_only
def test_by_default_no_face_is_kept_and_a_grant_never_keeps_one(server, admin, ada, deny, photos):
    event = deny("stranger", kiosk=server.door()[1])
    assert (event["nearest_id"], event["has_face"]) == (ada, False)
    assert refusal(admin.get(face_of(event))) == (404, "face_not_found")
    assert server.door(keep_faces_days=2)[1].attempt(photos["ada"][1:])["outcome"] == "granted"
    assert not any(server.last_attempt()[name] for name in FOR_ADMINS)


@on_sqlite_only
def test_the_face_kept_is_the_one_that_was_recognised(admin, ada, deny):
    alone, with_another = deny("ada"), deny("ada", "stranger", "ada")
    assert admin.get(face_of(alone)).content == admin.get(face_of(with_another)).content


@on_sqlite_only
def test_each_look_is_an_event_under_that_person(admin, ada, deny):
    assert admin.get(face_of(event := deny("stranger"))).headers["content-type"] == "image/jpeg"
    [look] = events(admin, subject_id=ada, possible_matches=True, action="view_denied_face")
    assert (look["target_id"], look["key_id"]) == (event["target_id"], admin.get("/me").json()["id"])


def test_a_kept_face_is_added_under_the_usual_checks(admin, ada, deny, photos):
    bob = admin.enroll("bob", photos["bob"][:2]).json()["subject_id"]
    own, strangers = (f"{face_of(deny(name))}/enroll" for name in ("ada", "stranger"))
    cy = admin.post("/subjects", json={"subject": "cy"}).json()["subject_id"]
    assert refusal(admin.post(own, json={"subject_id": cy})) == (409, "already_enrolled")
    assert refusal(admin.post(strangers, json={"subject_id": bob})) == (422, "not_the_person")
    assert admin.post(own, json={"subject_id": ada}).json()["images"][0]["added"]
    assert admin.post(strangers, json={"subject_id": bob, "force": True}).is_success
    assert [event["reason"] for event in events(admin, action="enroll")[:2]] == ["forced", None]
    assert kept(admin) == []


def test_erasing_a_person_erases_the_faces_that_may_be_theirs(admin, ada, deny, photos, on_disk):
    theirs = [deny("ada"), deny("stranger")]
    admin.enroll("bob", photos["bob"][:1])
    theirs.append(deny("bob", badge="ada"))
    bobs = deny("bob")
    traces = [piece for event in theirs[:2] for piece in pieces(admin.get(face_of(event)).content)]
    assert on_disk(traces)

    admin.delete(f"/subjects/{ada}")

    admin.settled()
    assert (kept(admin), on_disk(traces)) == ([bobs["id"]], [])


def test_one_face_is_erased_by_hand(admin, ada, deny, on_disk):
    traces = pieces(admin.get(path := face_of(deny("stranger"))).content)
    assert admin.delete(path).status_code == 204
    admin.settled()
    assert (kept(admin), on_disk(traces)) == ([], [])


@on_sqlite_only
def test_retention_erases_them_with_the_photos(server, admin, ada, door, deny, set_clock):
    admin.patch(f"/doors/{door[0]['id']}", json={"keep_faces_days": 30})
    admin.patch("/retention", json={"unseen_days": 1})
    deny("ada")
    for day in range(3):
        assert kept(admin)
        set_clock(day * DAY * 0.9)
        erase_due(server.site.gallery)
    assert kept(admin) == []


def test_faces_go_when_too_old_too_many_or_no_longer_wanted(
    server, admin, door, deny, set_clock, monkeypatch
):
    def remaining():
        denials.erase_overdue(server.site.database)
        return kept(admin)

    ids = []
    for hours in (0, 20, 40):
        set_clock(timedelta(hours=hours))
        ids.append(deny("stranger")["id"])
    assert remaining() == ids
    set_clock(2 * DAY + timedelta(minutes=1))
    assert remaining() == ids[1:]
    monkeypatch.setattr(kept_faces, "MOST_AT_A_DOOR", 1)
    assert remaining() == ids[2:]
    admin.patch(f"/doors/{door[0]['id']}", json={"keep_faces_days": 0})
    assert remaining() == []


@on_sqlite_only
def test_no_face_is_kept_of_somebody_who_has_said_no(admin, ada, door, deny):
    admin.patch(f"/subjects/{ada}", json={"consent": "withdrawn"})
    assert (deny("ada")["reason"], kept(admin)) == ("no_consent", [])
    admin.delete(f"/subjects/{ada}")

    admin.post("/subjects", json={"subject": "cy", "consent": "no", "pin": "739154"}).raise_for_status()
    assert not deny("stranger", badge="cy")["has_face"]
    assert deny("stranger")["has_face"]
    door[1].post("/doorway/pin", json={"badge": "cy", "pin": "739154"})
    assert kept(admin) == []


@on_sqlite_only
def test_an_export_has_their_own_face_and_only_lists_a_doubtful_one(admin, ada, deny):
    own, _ = deny("ada"), deny("stranger")
    with zipfile.ZipFile(io.BytesIO(admin.get(f"/subjects/{ada}/export").content)) as archive:
        data = json.loads(archive.read("data.json"))
        [name] = [name for name in archive.namelist() if name.startswith("faces-at-doors/")]
        assert archive.read(name) == admin.get(face_of(own)).content
        assert "(possibly you)" in archive.read("index.html").decode()
    assert [each["face"] for each in data["faces_at_doors"]] == [name, None]
    assert [each["possible_match"] for each in data["events"] if each["action"] == "attempt"] == [True, False]


@on_sqlite_only
def test_with_a_key_the_files_do_not_show_it(start, photos, on_disk):
    site = start(encryption_key=SecretStr(base64.b64encode(bytes(range(32))).decode()))
    site.door(keep_faces_days=1)[1].attempt(photos["stranger"][1:])
    face = site.admin.get(face_of(site.last_attempt())).raise_for_status().content
    assert on_disk(pieces(face)) == []


def test_a_backup_has_the_details_and_not_the_face(server, admin, ada, door, deny):
    event = deny("stranger")
    write_archive(server.site.database, file := io.BytesIO(), "a passphrase for this test")
    admin.patch(f"/doors/{door[0]['id']}", json={"keep_faces_days": 1})
    with open_archive(io.BytesIO(file.getvalue()), "a passphrase for this test") as archive:
        assert not {"kept_faces", "captures"} & set(archive.manifest.tables)
        restore(server.site.database, archive)
    assert server.last_attempt() == event | {"has_face": False}
    assert admin.get(f"/doors/{door[0]['id']}").json()["keep_faces_days"] == 1


def test_a_newcomer_is_enrolled_from_a_door_on_another_replica(server, admin, start, photos):
    door, kiosk = server.door(badge=True)
    with ThreadPoolExecutor() as pool:
        capture = pool.submit(start().admin.post, f"/doors/{door['id']}/capture")
        eventually(
            lambda: kiosk.post("/doorway/frames", files={"image": photos["bob"][1]}) and capture.done()
        )
    admin.enroll("bob", [capture.result().content]).raise_for_status()

    assert kiosk.attempt([photos["bob"][2]] * 3, badge="bob")["outcome"] == "granted"
    assert [event["door_id"] for event in events(admin, action="capture_face")] == [door["id"]]
    with server.site.database.connect() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.captures)) == 0


@on_sqlite_only
def test_a_capture_at_an_empty_door_says_so(admin, door, monkeypatch):
    monkeypatch.setattr(captures, "PATIENCE", timedelta(seconds=0.2))
    assert refusal(admin.post(f"/doors/{door[0]['id']}/capture")) == (409, "nobody_at_door")

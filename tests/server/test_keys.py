import re
from uuid import uuid4

from app.access.keys import authenticate, digest, ensure_admin
from app.gallery.gallery import Gallery
from app.store import keys
from tests.support.server import on_sqlite_only, refusal

OPEN = {"GET /healthz", "GET /readyz"}
ANYONE = {"POST /identify", "POST /verify", "GET /me"}
KIOSK = {"POST /heartbeat", "POST /attempts", "POST /attempts/{}/frames", "DELETE /attempts/{}"}
KIOSK |= {"POST /doorway/frames", "POST /doorway/pin", "DELETE /doorway"}
ENROLLER = {"POST /enroll", "GET /subjects", "GET /subjects/{}", "PATCH /subjects/{}", "GET /model"}
ENROLLER |= {"POST /subjects", "GET /subjects/{}/rights", "GET /groups", "GET /holidays"}
ENROLLER |= {"POST /subjects/changes", "POST /staff-list", "POST /staff-list/preview"}
VIEWER = {
    f"GET /{path}"
    for path in (
        "me",
        "metrics",
        "audit",
        "audit.csv",
        "attendance",
        "attendance.csv",
        "subjects",
        "subjects/{}",
        "doors",
        "doors/{}",
        "doors/{}/rights",
        "subjects/{}/rights",
        "groups",
        "holidays",
        "keys",
        "model",
        "retention",
    )
}


def calls(client):
    paths = client.get("/openapi.json").json()["paths"]
    return {f"{method.upper()} {re.sub('{.*?}', '{}', path)}" for path in paths for method in paths[path]}


def permitted(client):
    def status(method, path):
        return client.request(method, path.replace("{}", str(uuid4()))).status_code

    return {call for call in calls(client) if status(*call.split()) not in (401, 403, 429)}


@on_sqlite_only
def test_each_role_reaches_its_own_routes_and_no_others(server, admin):
    assert permitted(server.client("wrong")) == OPEN
    assert permitted(server.holder_of("kiosk")) == OPEN | ANYONE | KIOSK
    assert permitted(server.holder_of("enroller")) == OPEN | ANYONE | ENROLLER
    assert permitted(server.holder_of("viewer")) == OPEN | VIEWER
    assert permitted(admin) == calls(admin) - KIOSK - {"POST /pair"}


@on_sqlite_only
def test_a_viewer_is_told_only_the_kind_of_a_lock(server, admin):
    lock = {
        "kind": "http",
        "url": "http://me:hunter2@relay.example/hunter2",
        "method": "PUT",
        "body": "hunter2",
    }
    path = f"/doors/{server.door(lock=lock)[0]['id']}"
    admin.patch(path, json={"lock": lock | {"body": "hunter2 again"}})
    viewer = server.holder_of("viewer")

    assert admin.get(path).json()["lock"]["url"] == "http://me:********@relay.example/hunter2"
    assert (
        viewer.get(path).json()["lock"] == viewer.get("/doors").json()["items"][0]["lock"] == {"kind": "http"}
    )
    for log in ("/audit", "/audit.csv"):
        assert not re.search("hunter2|relay", viewer.get(log).text)


@on_sqlite_only
def test_a_short_key_that_an_earlier_version_stored_opens_nothing(server):
    with server.site.database.write() as connection:
        keys.create(connection, digest=digest("a"), name="RDLRR_ADMIN_KEY", role="admin")
    assert refusal(server.client("a").get("/me")) == (401, "invalid_key")


@on_sqlite_only
def test_only_an_admin_may_force_or_choose_the_method(server, people):
    desk = server.holder_of("enroller")
    assert refusal(desk.enroll("ada", people[0][:1], force=True)) == (403, "forbidden")
    assert refusal(desk.identify(people[0][0], method="rdlrr")) == (403, "forbidden")
    assert desk.enroll("ada", people[0][:1]).status_code == 201


@on_sqlite_only
def test_a_kiosk_sees_nothing_of_anybody_who_did_not_match(server, admin, ada, people):
    kiosk, withheld = server.holder_of("kiosk"), ("score", "reason", "recovered_image", "error_image")
    known = kiosk.identify(people[0][0]).json()
    admin.patch(f"/subjects/{ada['subject_id']}", json={"suspended": True})
    unknown, in_full = kiosk.identify(people[0][0]).json(), admin.identify(people[0][0]).json()

    assert known["subject"] == "ada"
    assert known["recovered_image"]
    assert "candidates" not in known | unknown
    assert [unknown[name] for name in withheld] == [None] * 4
    assert all(in_full[name] for name in withheld)
    assert in_full["candidates"][0]["subject"] == "ada"


def test_keys_are_listed_without_secrets_and_revoked_for_good(server, admin):
    made = admin.post("/keys", json={"name": "front", "role": "kiosk"}).json()
    kiosk = server.client(made["key"])
    assert kiosk.get("/me").json()["door"] == {
        "id": made["door_id"],
        "name": "front",
        "challenge": True,
        "badge": False,
        "pin": False,
    }

    assert [admin.delete(f"/keys/{made['id']}").status_code for _ in range(2)] == [204, 204]

    assert refusal(kiosk.get("/me")) == (401, "invalid_key")
    listed = admin.get("/keys", params={"after": admin.get("/keys?limit=1").json()["next"]})
    assert [(key["id"], bool(key["revoked_at"])) for key in listed.json()["items"]] == [(made["id"], True)]
    assert made["key"] not in listed.text


def test_a_key_revoked_during_its_request_gets_no_answer(server, admin, ada, people, monkeypatch):
    kiosk, find_face = server.holder_of("kiosk"), Gallery.find_face
    path = f"/keys/{kiosk.get('/me').json()['id']}"
    monkeypatch.setattr(Gallery, "find_face", lambda *a, **k: admin.delete(path) and find_face(*a, **k))
    assert refusal(kiosk.identify(people[0][0])) == (401, "invalid_key")
    assert admin.get("/audit?action=identify").json()["items"] == []


def test_a_new_configured_admin_key_replaces_the_old_for_good(server):
    database, first, second = server.site.database, "first-" * 5, "second-" * 5
    for secret in (first, second, first, None):
        assert ensure_admin(database, secret) is None
    assert authenticate(database, first, "") is None
    assert authenticate(database, second, "").role == "admin"

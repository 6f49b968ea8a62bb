import unicodedata
from datetime import timedelta

from app.gallery import enrolment
from app.recognition import Model, Objections
from app.store.tables import now
from tests.support.server import on_sqlite_only, refusal


def test_a_person_is_known_as_soon_as_enrolment_answers(admin, people):
    assert admin.get("/model").json()["state"] == "empty"
    assert admin.identify(people[0][0]).json()["decision"] == "unknown"

    enrolled = admin.enroll("ada", people[0][:1], groups=["staff", "lab"], consent="signed\nform 7")
    answer = admin.identify(people[0][0]).json()

    assert enrolled.status_code == 201
    assert (answer["subject"], answer["subject_id"]) == ("ada", enrolled.json()["subject_id"])
    assert answer["model_version"] >= enrolled.json()["model_version"]
    shown = admin.get(f"/subjects/{answer['subject_id']}").json()
    assert (shown["groups"], shown["consent"], shown["images"]) == (["staff", "lab"], "signed\nform 7", 1)
    face = admin.get(f"/subjects/{answer['subject_id']}/images/{shown['photos'][0]['id']}")
    assert face.headers["content-type"] == "image/png"


def test_the_same_photos_under_another_spelling_change_nothing(admin, people):
    first = admin.enroll("Zoë", [people[0][0], people[0][0], people[0][1]], wait=True).json()
    events = admin.get("/audit").json()
    again = admin.enroll(unicodedata.normalize("NFD", " ZOË\u200b "), people[0][:2]).json()

    assert [image["added"] for image in first["images"]] == [True, False, True]
    assert [(image["id"], image["added"]) for image in again["images"]] == [
        (first["images"][0]["id"], False),
        (first["images"][2]["id"], False),
    ]
    assert (again["subject"], again["model_version"]) == ("Zoë", first["model_version"])
    assert admin.get("/audit").json() == events


@on_sqlite_only
def test_each_unusable_photo_is_refused_with_its_cause(admin, people, monkeypatch):
    monkeypatch.setattr(enrolment, "MAX_PHOTOS_A_PERSON", 2)
    mixed = admin.enroll("ada", [b"not a photo", *people[0][:3]]).json()
    nothing = admin.enroll("bob", [b"not a photo"])

    assert [image["error"] for image in mixed["images"]] == [
        "unreadable_image",
        None,
        None,
        "too_many_photos",
    ]
    assert refusal(nothing) == (422, "unreadable_image")
    assert nothing.json()["images"][0]["filename"] == "0.png"
    assert admin.get("/model").json()["subjects"] == 1


def test_a_face_enrolled_under_another_name_needs_force(admin, ada, people):
    twin = admin.enroll("eve", people[0][:3])
    assert refusal(twin) == (409, "already_enrolled")
    assert twin.json()["subject"] == "ada"
    assert admin.enroll("eve", people[0][:3], force=True).status_code == 201


@on_sqlite_only
def test_a_photo_of_somebody_else_is_left_out_unless_forced(admin, ada, people, monkeypatch):
    monkeypatch.setattr(Model, "check_enrolment", lambda *_: Objections(not_the_person=[0]))
    photos = [people[1][0], people[0][4]]
    assert [image["error"] for image in admin.enroll("ada", photos).json()["images"]] == [
        "not_the_person",
        None,
    ]
    assert [image["added"] for image in admin.enroll("ada", photos, force=True).json()["images"]] == [
        True,
        False,
    ]


def test_lists_are_paged_in_label_order_and_searched(admin, people):
    for label, photos in zip(["c_1", "B", "é", "a", "c%2"], people, strict=False):
        admin.enroll(label, photos[:1], force=True, display_name=f"Straße {label}")
    labels, after = [], None
    for _ in range(3):
        page = admin.get("/subjects", params={"limit": 2, "after": after}).json()
        labels, after = labels + [person["subject"] for person in page["items"]], page["next"]

    def found(text):
        return [person["subject"] for person in admin.get("/subjects", params={"q": text}).json()["items"]]

    assert (labels, after) == (["a", "B", "c%2", "c_1", "é"], None)
    assert (found("%"), found("b STRASSE")) == (["c%2"], ["B"])


def test_search_ignores_accents_and_word_order_and_lists_can_be_narrowed(admin, people):
    soon = (now() + timedelta(days=10)).isoformat()
    staff = {
        "3": {"display_name": "José García", "groups": ["Night shift"], "badges": ["880042"]},
        "2": {"display_name": "Łucja O’Brien-Søby", "groups": ['x"Night shift'], "expires_at": soon},
        "1": {"display_name": "李明", "expires_at": "2001-01-01T00:00:00Z"},
    }
    for (label, details), photos in zip(staff.items(), people, strict=False):
        person = admin.enroll(label, photos[:1], force=True, **details).json()
    admin.patch(f"/subjects/{person['subject_id']}", json={"suspended": True})

    def found(**query):
        return "".join(person["subject"] for person in admin.get("/subjects", params=query).json()["items"])

    for text, label in (
        ("jose garcia", "3"),
        ("GARCÍA, Jos", "3"),
        ("880042", "3"),
        ("soby obrien lucja", "2"),
    ):
        assert found(q=text) == label
    assert (found(q="明"), found(q="jose soby")) == ("1", "")
    assert (found(group="NIGHT SHIFT"), found(suspended=True), found(suspended=False)) == ("3", "1", "23")
    assert (found(expires_within=9), found(expires_within=11)) == ("", "2")
    after = admin.get("/subjects?order=name&limit=1").json()["next"]
    assert (found(order="name"), found(order="name", after=after)) == ("321", "21")
    assert "Did you mean Night shift?" in admin.get("/subjects?group=Nightshift").json()["detail"]


def test_renaming_keeps_labels_unique(admin, ada, people):
    admin.enroll("bob", people[1][:1], force=True)
    path = f"/subjects/{ada['subject_id']}"
    assert refusal(admin.patch(path, json={"subject": "BOB"})) == (409, "subject_exists")
    assert refusal(admin.patch(path, json={"subject": None})) == (422, "invalid_request")
    assert (
        admin.patch(path, json={"subject": "Countess", "display_name": None}).json()["display_name"] is None
    )
    assert admin.identify(people[0][0]).json()["subject"] == "Countess"


def test_a_suspended_or_expired_person_matches_on_no_route(admin, ada, people):
    def reasons(**changes):
        admin.patch(f"/subjects/{ada['subject_id']}", json=changes).raise_for_status()
        answers = [admin.identify(people[0][0]).json(), admin.verify("ADA", people[0][0]).json()]
        return {(answer["decision"], answer["subject"], answer["reason"]) for answer in answers}

    assert reasons(suspended=True) == {("unknown", None, "suspended")}
    assert reasons(suspended=False, expires_at="2020-01-01T09:00:00+09:00") == {("unknown", None, "expired")}
    assert reasons(expires_at="2999-01-01T00:00:00Z") == {("match", "ada", None)}


@on_sqlite_only
def test_verify_accepts_only_the_named_person(server, admin, ada, people):
    admin.enroll("bob", people[1][:3], force=True)
    assert admin.verify("bob", people[0][0]).json()["decision"] == "unknown"
    assert refusal(admin.verify("nobody", people[0][0])) == (404, "subject_not_found")
    kiosk = server.holder_of("kiosk")
    answers = [kiosk.verify(label, people[0][0]).json() for label in ("nobody", "bob")]
    assert [(a["decision"], a["score"], a["reason"]) for a in answers] == [("unknown", None, None)] * 2


def test_photos_can_be_deleted_down_to_the_last(admin, ada):
    paths = [f"/subjects/{ada['subject_id']}/images/{image['id']}" for image in ada["images"]]
    assert [admin.delete(path).status_code for path in paths] == [204, 204, 409]
    assert refusal(admin.get(paths[0])) == refusal(admin.delete(paths[0])) == (404, "image_not_found")
    assert admin.get("/model").json()["images"] == admin.get("/subjects").json()["items"][0]["images"] == 1

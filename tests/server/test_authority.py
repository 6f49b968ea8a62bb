"""Nobody who was shut out comes back, unless an admin says so."""

from uuid import UUID

import pytest
from sqlalchemy import update

from app.recognition import Model, Objections
from app.store.tables import now, subjects
from tests.support.server import on_sqlite_only, refusal

PAST, SOON, LATER = (f"{year}-01-01T00:00:00Z" for year in (2020, 2998, 2999))


@pytest.fixture
def desk(server):
    return server.holder_of("enroller")


@pytest.fixture
def path(ada):
    return f"/subjects/{ada['subject_id']}"


@pytest.mark.parametrize(
    ("barring", "undoing", "reason"),
    [
        ({"suspended": True}, {"suspended": False}, "suspended"),
        ({"expires_at": PAST}, {"expires_at": None}, "expired"),
        ({"expires_at": PAST}, {"expires_at": LATER}, "expired"),
        ({"starts_at": LATER}, {"starts_at": PAST}, "not_started"),
        ({"consent": "Opted out"}, {"consent": "signed 2026-03-02"}, "no_consent"),
    ],
)
def test_only_an_admin_undoes_an_admins_bar(admin, desk, path, people, barring, undoing, reason):
    assert admin.patch(path, json=barring).json()["barred"] == reason
    assert refusal(desk.patch(path, json=undoing)) == (403, "forbidden")
    assert admin.identify(people[0][0]).json()["reason"] == reason
    assert admin.verify("ada", people[0][0]).json()["reason"] == reason
    assert admin.patch(path, json=undoing).json()["barred"] is None
    assert admin.identify(people[0][0]).json()["subject"] == "ada"


@on_sqlite_only
def test_an_enroller_gets_round_no_limit_by_enrolling_or_by_tightening_it_first(admin, desk, path, people):
    admin.patch(path, json={"groups": ["staff", "lab"], "expires_at": LATER})
    admin.patch(path, json={"groups": ["staff"]})
    assert desk.patch(path, json={"expires_at": SOON, "groups": ["STAFF"]}).status_code == 200
    for details in ({"expires_at": LATER}, {"groups": ["staff", "lab"]}):
        assert refusal(desk.patch(path, json=details)) == (403, "forbidden")
        assert refusal(desk.enroll("ada", people[0][3:4], **details)) == (403, "forbidden")
    assert admin.get(path).json()["images"] == 3


@on_sqlite_only
def test_an_enroller_may_change_their_own_limits(desk, path):
    for changes in ({"expires_at": PAST, "groups": ["a"]}, {"expires_at": LATER, "groups": ["b"]}):
        assert desk.patch(path, json=changes).status_code == 200


@on_sqlite_only
def test_an_enroller_enrols_no_lookalike_of_somebody_shut_out(admin, desk, path, people, monkeypatch):
    admin.patch(path, json={"suspended": True})
    assert refusal(desk.enroll("eve", people[0][:3])) == (409, "already_enrolled")
    ada = UUID(admin.get(path).json()["subject_id"])
    monkeypatch.setattr(Model, "check_enrolment", lambda *_: Objections(too_close=[ada]))
    assert refusal(desk.enroll("eve", people[1][:3])) == (409, "already_enrolled")
    assert admin.enroll("eve", people[1][:3]).json()["too_close"] == ["ada"]


def test_what_an_earlier_release_stored_is_held_to(server, admin, desk, path, people):
    with server.site.database.write() as connection:
        connection.execute(update(subjects).values(consent="FALSO", expires_at=now(), admin_limits=None))
    assert admin.identify(people[0][0]).json()["reason"] == "no_consent"
    assert refusal(desk.patch(path, json={"expires_at": None})) == (403, "forbidden")


@on_sqlite_only
def test_a_refusal_stores_no_face_and_gives_way_only_to_a_clear_yes(admin, desk, path, people):
    assert refusal(admin.enroll("bob", people[1][:1], consent="Nee", force=True)) == (422, "no_consent")
    assert refusal(desk.enroll("ada", people[0][3:4], consent="withdrawn")) == (422, "no_consent")
    assert refusal(admin.enroll("ada", people[0][3:4], consent="yes")) == (422, "no_consent")
    for record in (None, "see the file"):
        assert refusal(admin.patch(path, json={"consent": record})) == (422, "no_consent")
    (person,) = admin.get("/subjects").json()["items"]
    assert (person["consent"], person["barred"], person["images"]) == ("withdrawn", "no_consent", 3)


@on_sqlite_only
def test_a_record_that_may_be_a_refusal_in_another_language_is_not_taken_for_a_yes(admin, path, people):
    for answer in (
        admin.patch(path, json={"consent": "Avböjt"}),
        admin.enroll("bob", people[1][:1], consent="отказ"),
    ):
        assert refusal(answer) == (422, "unclear_consent")
    assert admin.patch(path, json={"consent": "no, avböjt"}).json()["barred"] == "no_consent"
    assert len(admin.get("/subjects").json()["items"]) == 1


def test_photos_meant_for_one_person_reach_no_other(admin, ada, path, people):
    taken = admin.enroll("ADA", people[1][:1], new=True, force=True)
    assert (*refusal(taken), taken.json()["subject_id"]) == (409, "subject_exists", ada["subject_id"])
    admin.patch(path, json={"subject": "countess"})
    assert admin.enroll("ada", people[0][3:4], subject_id=ada["subject_id"]).json()["subject"] == "countess"
    admin.delete(path)
    assert refusal(admin.enroll("ada", people[0][:1], subject_id=ada["subject_id"])) == (
        404,
        "subject_not_found",
    )
    assert admin.get("/subjects").json()["items"] == []


@pytest.mark.parametrize(
    ("barring", "reason"), [({"consent": "withdrawn"}, "no_consent"), ({"starts_at": LATER}, "not_started")]
)
def test_a_door_holds_to_consent_and_to_the_start(server, admin, path, people, barring, reason):
    _, kiosk = server.door()
    admin.patch(path, json=barring).raise_for_status()
    assert kiosk.attempt(people[0][:3])["outcome"] == "denied"
    assert server.last_attempt()["reason"] == reason


def test_an_enroller_hands_nobody_the_label_by_which_a_list_gives_groups(admin, desk, path):
    assert refusal(desk.patch(path, json={"subject": "spare"})) == (403, "forbidden")
    assert desk.patch(path, json={"subject": "ADA", "display_name": "Ada King"}).json()["subject"] == "ADA"
    assert admin.patch(path, json={"subject": "spare"}).json()["subject"] == "spare"

"""Faces that are erased by rule, on a clock that the tests move."""

from datetime import UTC, datetime, timedelta

import pytest
from pydantic import SecretStr

from app.privacy.retention import erase_due
from tests.support.server import eventually, on_sqlite_only, refusal

DAY = timedelta(days=1)


@pytest.fixture
def live(server, admin, set_clock):
    """Runs the site through these days from now. Gives who has faces then."""

    def live(*days):
        for day in days:
            set_clock(day * DAY * 0.999)
            while erase_due(server.site.gallery):
                pass
        return {person["subject"] for person in admin.get("/subjects").json()["items"] if person["images"]}

    return live


@pytest.fixture
def staff(admin, people):
    """The paths of Ada, who expires in two days, and of Bob and Cy, who don't."""
    ends = {"ada": {"expires_at": (datetime.now(UTC) + 2 * DAY).isoformat()}, "bob": {}, "cy": {}}
    return {
        name: f"/subjects/{admin.enroll(name, photos[:2], force=True, **details).json()['subject_id']}"
        for (name, details), photos in zip(ends.items(), people, strict=False)
    }


EVERYBODY = {"ada", "bob", "cy"}


def test_with_no_rule_nothing_is_erased_and_the_expired_are_warned_of(admin, staff, live):
    assert live(*range(6)) == EVERYBODY
    shown = admin.get("/retention").json()
    assert (shown["next"], shown["still_held_count"]) == ([], 1)
    assert shown["still_held"][0].items() >= {"subject": "ada", "cause": "expired", "erase_at": None}.items()


@on_sqlite_only
def test_somebody_is_listed_once_with_the_soonest_day_of_any_rule(admin, staff):
    admin.patch(staff["ada"], json={"expires_at": "2020-01-01T00:00:00Z", "consent": "withdrawn"})
    shown = admin.patch("/retention?limit=2", json={"no_consent_days": 7, "unseen_days": 90}).json()
    assert [(due["subject"], due["cause"]) for due in shown["next"]] == [
        ("ada", "no_consent"),
        ("bob", "unseen"),
    ]
    assert [due["erase_at"] for due in shown["still_held"]] == [shown["next"][0]["erase_at"]]
    assert shown["next_count"] == 3


def test_faces_go_on_the_day_that_was_shown_and_the_person_stays(admin, staff, live, people):
    admin.patch("/retention", json={"expired_days": 3}).raise_for_status()
    assert live(*range(7)) == EVERYBODY  # her expiry is noticed on day 3
    [due] = admin.get("/retention").json()["next"]
    assert abs(datetime.fromisoformat(due["erase_at"]) - datetime.now(UTC) - 6 * DAY) < DAY / 24

    assert live(7) == {"bob", "cy"}

    [event] = admin.get("/audit?action=erase_faces").json()["items"]
    assert (event["subject"], event["reason"], event["key_id"]) == ("ada", "expired", None)
    assert (admin.settled()["subjects"], admin.get("/model").json()["images"]) == (2, 4)
    assert admin.get("/retention").json()["still_held"] == []
    admin.patch(staff["ada"], json={"expires_at": None})
    assert admin.identify(people[0][0]).json()["subject"] != "ada"
    assert admin.enroll("ada", people[0][:2], force=True).status_code == 201
    assert admin.identify(people[0][0]).json()["subject"] == "ada"
    assert admin.settled()["subjects"] == 3


@on_sqlite_only
def test_somebody_with_no_faces_left_can_be_erased(admin, staff, live):
    admin.patch("/retention", json={"expired_days": 1})
    assert live(*range(6)) == {"bob", "cy"}
    assert admin.delete(staff["ada"]).status_code == 204
    assert (admin.settled()["subjects"], admin.get("/model").json()["images"]) == (2, 4)


@on_sqlite_only
def test_a_withdrawal_counts_unless_it_is_taken_back(admin, staff, live):
    admin.patch("/retention", json={"no_consent_days": 2})
    for name in ("bob", "cy"):
        admin.patch(staff[name], json={"consent": "withdrawn"})
    assert live(0, 1, 2) == EVERYBODY
    admin.patch(staff["cy"], json={"consent": "signed"})
    assert live(3, 4) == {"ada", "cy"}


def test_whoever_comes_or_has_yet_to_start_is_not_unseen(server, admin, staff, live, people):
    admin.patch(
        staff["ada"], json={"expires_at": None, "starts_at": (datetime.now(UTC) + 5 * DAY).isoformat()}
    )
    admin.patch("/retention", json={"unseen_days": 4})
    live(0, 1, 2, 3)
    assert admin.identify(people[1][0]).json()["subject"] == "bob"
    live(3)
    with server.site.database.write() as connection:
        connection.exec_driver_sql("DELETE FROM audit")  # as a short RDLRR_AUDIT_DAYS would
    assert live(4, 5, 6, 7) == {"ada", "bob"}
    assert live(8) == {"ada"}


@on_sqlite_only
def test_a_mistyped_year_leaves_the_whole_time(admin, staff, live):
    admin.patch("/retention", json={"expired_days": 3})
    live(0, 1, 2)
    admin.patch(staff["bob"], json={"expires_at": "2003-01-01T00:00:00Z"})
    assert "bob" in live(2, 3, 4, 5)
    assert "bob" not in live(6)


@on_sqlite_only
def test_a_new_rule_erases_nobody_for_a_day(admin, staff, live):
    live(*range(6))
    admin.patch("/retention", json={"unseen_days": 1})
    assert live(5, 5.9) == EVERYBODY
    assert live(6.2) == set()


@on_sqlite_only
@pytest.mark.parametrize("wrong", [6, 400, -20_000])
def test_a_wrong_clock_erases_nothing_then_or_when_it_is_put_right(wrong, admin, staff, live):
    admin.patch("/retention", json={"expired_days": 1, "unseen_days": 5})
    live(0, 1)
    assert live(wrong, wrong + 0.5, 1.5, 1.9) == EVERYBODY
    assert not admin.get("/retention").json()["clock_in_doubt"]


def test_a_clock_that_stays_far_ahead_erases_nothing_until_an_admin_trusts_it(admin, staff, live):
    admin.patch("/retention", json={"expired_days": 1})
    assert live(0, *range(400, 406)) == EVERYBODY
    assert admin.patch("/retention", json={"expired_days": 2}).json()["clock_in_doubt"]
    assert not admin.patch("/retention", json={"trust_clock": True}).json()["clock_in_doubt"]
    assert live(406, 407) == {"bob", "cy"}


@on_sqlite_only
def test_a_restore_brings_no_face_back_and_starts_the_counts_anew(
    server, admin, staff, live, url, back_up, restore_to
):
    admin.patch("/retention", json={"expired_days": 1, "unseen_days": 7})
    live(0)
    archive = back_up(server)
    assert live(*range(7)) == {"bob", "cy"}
    restore_to(url, archive)
    assert live(6, 7, 8, 9) == {"bob", "cy"}


@on_sqlite_only
def test_the_rules_move_with_a_backup(start, server, admin, back_up, restore_to, tmp_path):
    admin.patch("/retention", json={"no_consent_days": 14})
    restore_to(address := f"sqlite:///{tmp_path}/new", back_up(server))
    moved = start(database_url=SecretStr(address))
    assert moved.admin.get("/retention").json()["no_consent_days"] == 14


@on_sqlite_only
def test_only_an_admin_changes_the_rules_and_that_is_an_event(server, admin):
    assert refusal(server.holder_of("viewer").patch("/retention", json={})) == (403, "forbidden")
    for wrong in ({"expired_days": 0}, {"expired_days": True}, {"unseen_days": 1.5}, {"days": 3}):
        assert refusal(admin.patch("/retention", json=wrong)) == (422, "invalid_request")
    for rules in ({"unseen_days": None}, {"expired_days": 30}, {"expired_days": 30}):
        admin.patch("/retention", json=rules).raise_for_status()
    [event] = admin.get("/audit?action=update_retention").json()["items"]
    assert event["changes"] == {"expired_days": {"old": None, "new": 30}}


@on_sqlite_only
def test_the_server_erases_by_itself(start, server, admin, staff, live, set_clock):
    admin.patch("/retention", json={"unseen_days": 1})
    live(0, 0.9)
    set_clock(1.5 * DAY)
    restarted = start().admin
    eventually(lambda: restarted.get("/model").json()["images"] == 0)

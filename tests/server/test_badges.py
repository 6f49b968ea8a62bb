"""A badge belongs to one person, until it is removed."""

import pytest
from sqlalchemy import event

from app.access import badges
from tests.support.server import on_sqlite_only, refusal


@pytest.fixture
def person(ada):
    return f"/subjects/{ada['subject_id']}"


@pytest.fixture
def holder(server):
    def holder(number):
        with server.site.database.connect() as connection:
            return (person := badges.holder(connection, number)) and person.subject

    return holder


def test_a_badge_belongs_to_one_person(admin, person, people, holder):
    admin.patch(person, json={"badges": ["04A1", "0042"]}).raise_for_status()
    taken = admin.enroll("bob", people[1][:2], badges=["04a1"])
    assert (refusal(taken), "Ada Lovelace" in taken.json()["detail"]) == ((409, "badge_taken"), True)
    assert admin.patch(person, json={"badges": ["0042"]}).json()["removed_badges"] == ["04A1"]
    assert holder("04A1") is None
    admin.enroll("bob", people[1][:2], badges=["04a1"]).raise_for_status()
    assert [holder(number) for number in ("04A1", "0042", "42")] == ["bob", "ada", None]


def test_an_erased_person_frees_their_badges(admin, person, holder):
    admin.patch(person, json={"badges": ["7"]}).raise_for_status()
    admin.delete(person).raise_for_status()
    admin.post("/subjects", json={"subject": "bo", "badges": ["7"]}).raise_for_status()
    assert holder("7") == "bo"


@on_sqlite_only
def test_reading_a_badge_scans_no_table(server):
    queries = []
    with server.site.database.connect() as connection:
        event.listen(connection, "before_cursor_execute", lambda *call: queries.append(call[2:4]))
        badges.holder(connection, "7")
        plans = [
            connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values) for sql, values in queries[:]
        ]
        assert {step.detail.split()[0] for plan in plans for step in plan} == {"SEARCH"}


def test_a_label_is_the_badge_of_somebody_who_has_none_unless_they_lost_it(admin, person, holder):
    for numbers, expected in ([], "ada"), (["7"], None), ([], "ada"), (["ADA"], "ada"), ([], None):
        admin.patch(person, json={"badges": numbers}).raise_for_status()
        assert holder("ada") == expected


def test_an_enroller_does_not_give_back_a_badge_that_an_admin_removed(server, admin, person):
    enroller = server.holder_of("enroller")
    enroller.patch(person, json={"badges": ["1001"]}).raise_for_status()
    admin.patch(person, json={"badges": []}).raise_for_status()
    assert refusal(enroller.patch(person, json={"badges": ["1001"]})) == (403, "forbidden")
    enroller.patch(person, json={"badges": ["1002"]}).raise_for_status()


def test_events_tell_one_card_from_another_but_keep_no_number(admin, person):
    for numbers in (["880011"], ["880012", "7"]):
        admin.patch(person, json={"badges": numbers})
    event = admin.get("/audit?action=update_subject").json()["items"][0]
    assert event["changes"] == {"badges": {"old": ["…11"], "new": ["…12", "(hidden)"]}}


def test_a_lost_badge_opens_no_door_on_any_replica(start, server, admin, person, people):
    other = start()
    kiosk = other.door(badge=True)[1]
    admin.patch(person, json={"badges": ["1001", "1002"]}).raise_for_status()
    assert kiosk.attempt(people[0][:3], badge="1001")["outcome"] == "granted"
    admin.patch(person, json={"badges": ["1002"]}).raise_for_status()
    assert kiosk.attempt(people[0][:3], badge="1001")["outcome"] == "denied"
    assert server.last_attempt()["reason"] == "unknown_badge"


def test_a_viewer_neither_reads_a_badge_number_nor_searches_for_one(server, admin, person):
    viewer = server.holder_of("viewer")
    for numbers in (["880011"], ["880012"]):
        admin.patch(person, json={"subject": "Zoë-7", "badges": numbers}).raise_for_status()
    for shown in viewer.get(person).json(), viewer.get("/subjects").json()["items"][0]:
        assert (shown["badges"], shown["removed_badges"]) == (["…12"], ["…11"])

    def finds(client, words):
        return bool(client.get("/subjects", params={"q": words}).json()["items"])

    assert (finds(admin, "880012"), finds(viewer, "880012")) == (True, False)
    assert all(finds(viewer, words) for words in ("lovelace ada", "zoë-7", "ada 7"))


def test_a_badge_that_is_removed_during_an_attempt_opens_nothing(server, admin, person, people):
    kiosk = server.door(badge=True)[1]
    admin.patch(person, json={"badges": ["1001", "1002"]}).raise_for_status()
    lost, kept = (kiosk.attempt(people[0][:1], badge=number)["id"] for number in ("1001", "1002"))
    admin.patch(person, json={"badges": ["1002"]}).raise_for_status()
    for attempt, expected in (lost, ("denied", "unknown_badge")), (kept, ("granted", None)):
        told = [kiosk.frame(attempt, photo).json() for photo in people[0][1:3]][-1]
        assert (told["outcome"], server.last_attempt()["reason"]) == expected

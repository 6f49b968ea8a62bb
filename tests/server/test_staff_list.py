"""The weekly list, through the API."""

import json
from datetime import timedelta
from itertools import count

import pytest
from sqlalchemy import event, select

from app.store.tables import metadata
from tests.support.server import on_sqlite_only, refusal


@pytest.fixture
def send(admin):
    """Sends a list. Unless told otherwise, each was saved a day after the one before."""
    days = count(1)

    def send(*rows, path="/staff-list", by=admin, day=None, **options):
        options["saved_at"] = f"2026-03-{day or next(days):02}T08:00:00Z"
        files = {"file": ("staff.csv", "\n".join(rows).encode())}
        return by.post(path, files=files, data={"options": json.dumps(options)})

    return send


@pytest.fixture
def staff(admin, people):
    """Six people, a to f, who were enrolled by hand."""
    enrolled = (
        admin.enroll(label, photos[:1], force=True).json()
        for label, photos in zip("abcdef", people, strict=False)
    )
    return {person["subject"]: f"/subjects/{person['subject_id']}" for person in enrolled}


def each(admin, field):
    return {
        person["subject"]: person[field] for person in admin.get("/subjects").json()["items"] if person[field]
    }


def notes(response):
    steps = response.raise_for_status().json()["steps"]
    return {step["subject"]: [note["code"] for note in step["notes"]] for step in steps if step["notes"]}


def test_a_preview_changes_nothing_and_is_what_the_import_does(admin, staff, send):
    admin.post("/groups", json={"name": "Night shift"})
    rows = "id,name,groups", "a,Ada,night SHIFT", "b,,Nightshift", "c,,", "new,,"
    before = admin.get("/audit").json()
    plan = send(*rows, path="/staff-list/preview", day=1, photos={"new.jpg": 5}).json()
    assert admin.get("/audit").json() == before
    assert [(step["subject"], step["action"], step["photos"]) for step in plan["steps"]] == [
        ("a", "update", []),
        ("b", "update", []),
        ("new", "enroll", ["new.jpg"]),
    ]
    assert plan["new_groups"] == [{"name": "Nightshift", "nearest": "Night shift"}]
    assert send(*rows, day=1, photos={"new.jpg": 5}).json() == plan
    assert each(admin, "groups") == {"a": ["Night shift"], "b": ["Nightshift"]}


def test_a_sync_suspends_only_this_lists_own_leavers(admin, staff, send):
    send("id", *"abcd")
    send("id", "e", name="contractors")
    send("id", *"abc")
    assert each(admin, "suspended") == {}
    assert refusal(send("id", *"abc", sync=True, leavers=[])) == (409, "plan_changed")
    assert [step["subject"] for step in send("id", *"abc", sync=True).json()["leavers"]] == ["d"]
    assert notes(send("id", *"abcd", sync=True, newest=True)) == {"d": ["held_back"]}
    assert each(admin, "suspended") == {"d": True}


@on_sqlite_only
@pytest.mark.parametrize(
    "rows", [["a,Ada,active", "b,,active"], ["a,Ada,active", *(f"{x},,left" for x in "bcdef")]]
)
def test_a_list_that_takes_off_too_many_changes_nothing(admin, staff, send, rows):
    send("id", *"abcdef")
    rows = ["id,name,status", *rows]
    assert (
        "of 6 people, and the limit is 3"
        in send(*rows, sync=True, path="/staff-list/preview").json()["refusal"]
    )
    assert refusal(send(*rows, sync=True)) == (409, "too_many_leavers")
    assert each(admin, "suspended") == each(admin, "display_name") == {}
    assert send(*rows, sync=True, max_leavers=5).status_code == 200


def test_an_old_list_gives_nothing_back_and_a_new_one_does(admin, staff, send):
    header = "id,name,groups,expiry,badge"
    first = header, "a,Ada,Day;Lab,2090-01-01,1", "new,,,,"
    send(*first)
    second = header, "a,Ada Byron,Day,2080-01-01,2"
    send(*second, day=9)
    ada = admin.get(staff["a"]).json()

    saved_again, never_imported = (first, 10), ((*first, "b,,,,"), 5)
    for rows, day in (saved_again, never_imported):
        answer = send(*rows, day=day, photos={"new.jpg": 1})
        assert answer.json()["is_old"]
        assert notes(answer) == {"a": ["held_back", "held_back"], "new": ["held_back"]}
        assert admin.get(staff["a"]).json() == ada

    send(header, "a,Ada Byron,Day;Lab,2095-01-01,2", day=11)
    assert (each(admin, "groups"), each(admin, "expires_at")["a"][:4]) == ({"a": ["Day", "Lab"]}, "2095")


@on_sqlite_only
def test_of_two_lists_saved_at_one_time_the_later_import_is_newer(admin, staff, send):
    for groups in ("Day;Lab", "Day", "Day;Lab"):
        send("id,groups", f"a,{groups}", day=1)
    assert each(admin, "groups") == {"a": ["Day"]}
    send("id,groups", "a,Day;Lab", newest=True)
    assert each(admin, "groups") == {"a": ["Day", "Lab"]}


def test_a_list_undoes_nothing_that_was_taken_away_by_hand(admin, staff, send):
    header = "id,groups,start,expiry,badge"
    send(header, "a,Day;Lab,2020-01-01,2090-01-01,1")
    by_hand = {
        "groups": ["Night", "Lab"],
        "badges": ["2"],
        "starts_at": "2070-01-01T00:00:00Z",
        "expires_at": "2080-01-01T00:00:00Z",
    }
    admin.patch(staff["a"], json=by_hand).raise_for_status()
    day = next(group for group in admin.get("/groups").json()["items"] if group["name"] == "Day")
    admin.patch(f"/groups/{day['id']}", json={"name": "Early"})

    for _ in range(2):
        assert notes(send(header, "a,Early,2020-01-01,2091-01-01,1")) == {"a": ["held_back"] * 4}
        assert admin.get(staff["a"]).json().items() >= (by_hand | {"groups": ["Night"]}).items()

    assert notes(send(header, "a,Night,2070-01-01,2079-01-01,2")) == {}
    assert notes(send(header, "a,Early,2020-01-01,2092-01-01,2")) == {}
    assert each(admin, "groups") == {"a": ["Early"]}


def test_badges_pass_between_people_only_if_the_list_frees_them(admin, staff, send):
    send("id,badge", "a,1", "b,2", "c,3", "d,4")
    assert notes(send("id,badge", "a,2", "b,1", "d,3")) == {"d": ["refused"]}
    assert each(admin, "badges") == {"a": ["2"], "b": ["1"], "c": ["3"]}


@on_sqlite_only
def test_what_an_enroller_may_not_give_holds_up_nothing_that_they_take(server, admin, staff, send):
    admin.post("/groups", json={"name": "Vault", "reserved": True})
    admin.patch(staff["a"], json={"groups": ["Day"]})
    rows = "id,groups,consent", "a,Vault,no", "new,Vault,yes"
    answer = send(*rows, by=server.holder_of("enroller"), photos={"new.jpg": 1})
    assert notes(answer) == {"a": ["refused", "no_consent"], "new": ["refused"]}
    assert (each(admin, "groups"), each(admin, "barred")) == ({}, {"a": "no_consent"})


def test_the_erased_come_back_only_when_asked_and_leave_no_name(server, admin, people, send):
    zoe = admin.enroll("Zoe Quill", people[0][:1]).json()
    admin.delete(f"/subjects/{zoe['subject_id']}")
    rows, photos = ("id", "ZOE QUILL"), {"zoe quill.jpg": 1}
    assert notes(send(*rows, photos=photos)) == {"ZOE QUILL": ["erased"]}
    assert send(*rows, photos=photos, bring_back=["zoe quill"]).json()["steps"][0]["action"] == "enroll"
    with server.site.database.read() as connection:
        everything = [connection.execute(select(table)).all() for table in metadata.sorted_tables]
    assert "quill" not in "".join(str(tuple(row)) for rows in everything for row in rows).lower()


def test_somebody_who_wants_no_photo_is_added_without_one_and_can_leave(admin, send):
    plan = send(
        "id,photo,consent,badge", "a,None,no,1", "b,none,yes,2", "c,,no,3", photos={"a.jpg": 1}
    ).json()
    assert [(step["action"], step["photos"]) for step in plan["steps"]] == [
        ("add", []),
        ("add", []),
        ("skip", []),
    ]
    assert each(admin, "badges") == {"a": ["1"], "b": ["2"]}
    assert notes(send("id", "b", photos={"b.jpg": 1})) == {"b": ["erased"]}
    assert send("id", "b", photos={"b.jpg": 1}, bring_back=["b"]).json()["steps"][0]["photos"] == ["b.jpg"]
    send("id", "a", sync=True)
    assert each(admin, "suspended") == {"b": True}


@on_sqlite_only
def test_unchanged_people_cost_no_queries(server, staff, send):
    def queries(labels):
        asked = []

        def note(connection, cursor, statement, *_):
            asked.append(statement)

        event.listen(engine := server.site.database.engine, "before_cursor_execute", note)
        send("id", *labels).raise_for_status()
        event.remove(engine, "before_cursor_execute", note)
        return sum("subjects.folded" in statement or "UPDATE subjects" in statement for statement in asked)

    assert queries("a") == queries("abcdef") > 0


@on_sqlite_only
def test_a_fault_comes_with_the_question_that_would_mend_it(admin, send):
    answer = send("id,status", "a,On leave")
    assert refusal(answer) == (422, "bad_list")
    assert answer.json()["question"] == {
        "option": "meanings",
        "about": ["On leave"],
        "choices": ["active", "inactive"],
    }
    assert "--" not in answer.json()["detail"]
    assert refusal(send("x" * (2**24 + 1))) == (413, "too_large")
    assert refusal(send("id", "a", synk=True)) == (422, "invalid_request")
    assert admin.post("/staff-list/preview", files={"file": b"id\na"}).json()["people"] == 1


def test_many_people_change_together_or_not_at_all(server, admin, staff):
    ids = [path.rpartition("/")[2] for path in staff.values()]

    def change(chosen, by=admin, **changes):
        return by.post("/subjects/changes", json={"subject_ids": chosen, **changes})

    change(ids[:2], add_groups=["Day", "Lab"]).raise_for_status()
    change(ids[1:3], add_groups=["night"], remove_groups=["DAY"], suspended=True).raise_for_status()
    assert each(admin, "groups") == {"a": ["Day", "Lab"], "b": ["Lab", "night"], "c": ["night"]}
    desk = server.holder_of("enroller")
    assert refusal(change(ids[:2], by=desk, suspended=False, remove_groups=["Lab"])) == (403, "forbidden")
    assert (each(admin, "groups")["a"], list(each(admin, "suspended"))) == (["Day", "Lab"], ["b", "c"])

    assert admin.post("/subjects/erasures", json={"subject_ids": ids[:3] * 2}).status_code == 204
    assert refusal(admin.post("/subjects/erasures", json={"subject_ids": ids[::-1]})) == (
        404,
        "subject_not_found",
    )
    assert list(each(admin, "images")) == ["d", "e", "f"]
    assert admin.settled()["subjects"] == 3


@on_sqlite_only
def test_a_yes_that_the_user_explained_is_stored_as_one(admin, staff, send):
    send("id,consent", "a,Souhlas", meanings={"Souhlas": "yes"}).raise_for_status()
    assert each(admin, "consent") == {"a": "yes (Souhlas)"}


def test_a_list_that_a_wrong_clock_dated_in_the_future_gives_way_to_the_newest(admin, staff, send, set_clock):
    set_clock(timedelta(days=400))
    send("id,groups", "a,Day", "b,Day", newest=True)
    set_clock(timedelta(0))
    assert not send("id,groups", "a,Lab", newest=True).json()["is_old"]
    assert each(admin, "groups") == {"a": ["Lab"], "b": ["Day"]}
    assert send("id,groups", "a,Day", "b,Day").json()["is_old"]

"""A restore lets nobody in whom the site keeps out."""

import io
import random
from datetime import timedelta

import pytest

from app.access.clock_watch import watch_clock
from app.access.rules import DAYS
from app.backup import stricter
from app.store import tables
from tests.support.server import on_sqlite_only, refusal

NO_BEARING = {
    tables.subjects: "id shard_id subject folded display_name sort_name search_text images created_at"
    " listed_files",
    tables.doors: (
        "id name last_heartbeat online pairing_digest pairing_expires_at denials denied_at created_at"
    ),
}
LOCK = {"kind": "http", "url": "http://relay.example/open"}


def hours(days, start, end):
    return [{"days": days.split(), "start": start, "end": end}]


def test_every_column_has_a_rule_or_no_bearing_on_access():
    for table, rules in (
        (
            tables.subjects,
            [
                *stricter.PERSON,
                "lapsed",
                "admin_limits",
                "badges",
                "removed_badges",
                "changed_by_hand",
                "list_name",
                "listed_at",
            ],
        ),
        (tables.doors, [*stricter.DOOR, "group_hours"]),
    ):
        assert set(table.c.keys()) == {*rules, *NO_BEARING[table].split()}


@pytest.mark.parametrize(
    ("name", "archived", "present", "expected"),
    [
        ("groups", ["Lab", "staff"], ["lab", "night"], ["Lab"]),
        ("groups", [], ["lab"], ["lab"]),
        ("groups", ["lab"], [], ["lab"]),
        ("groups", ["lab"], ["night"], ["night"]),
        ("hours", [], hours("mon", "08:00", "18:00"), hours("mon", "08:00", "18:00")),
        (
            "hours",
            hours("sun", "22:00", "06:00"),
            hours("sun hol", "23:00", "07:00"),
            hours("sun", "23:00", "06:00"),
        ),
        (
            "hours",
            hours("sat", "08:00", "18:00"),
            hours("mon", "08:00", "18:00"),
            hours("mon", "08:00", "18:00"),
        ),
    ],
)
def test_a_door_admits_what_both_admit_or_else_stays_as_it_is(name, archived, present, expected):
    assert stricter.DOOR[name](archived, present) == expected


def test_shared_hours_are_the_minutes_that_both_have():
    chance = random.Random(1)

    def some_hours():
        start, end = (f"{hour:02}:30" for hour in chance.sample(range(24), 2))
        return hours(" ".join(chance.sample(DAYS, 4)), start, end)

    for _ in range(40):
        both = [some_hours() + some_hours() + some_hours() for _ in range(2)]
        one, other, shared = map(stricter.minutes_by_day, [*both, stricter._shared_hours(*both)])
        assert shared == {day: one[day] & other[day] for day in DAYS}


def test_what_has_been_tightened_stays_so_and_is_printed(url, server, admin, people, rdlrr):
    ada = admin.enroll("ada", people[0][:2], groups=["lab", "staff"], consent="signed").json()
    person = f"/subjects/{ada['subject_id']}"
    door = f"/doors/{server.door(lock=LOCK)[0]['id']}"
    archive = rdlrr("backup", "-", RDLRR_DATABASE_URL=url).stdout_bytes
    dates = {"starts_at": "2020-01-01T12:00:00Z", "expires_at": "2021-01-01T12:00:00Z"}
    tightened = {
        person: {"consent": "Withdrawn", "groups": ["staff"], **dates},
        door: {
            "challenge": True,
            "badge": True,
            "groups": ["lab"],
            "hours": hours("mon", "08:00", "18:00"),
            "lock": None,
        },
    }
    with server.site.database.write() as connection:  # a gallery of crops can't be given the challenge
        connection.execute(tables.doors.update().values(tightened[door]))
    admin.patch(person, json=tightened[person]).raise_for_status()
    before = {path: admin.get(path).json() for path in tightened}

    done = rdlrr("restore", "-", "--yes", stdin=io.BytesIO(archive), RDLRR_DATABASE_URL=url)
    assert {path: admin.get(path).json() for path in tightened} == before
    _, of_person, of_door = done.stdout.splitlines()
    assert of_person.startswith('Kept for ada: consent "Withdrawn"; starts at 2020-01-0')
    assert ("; expires at 2021-01-0" in of_person, of_person.endswith("; groups staff")) == (True, True)
    assert of_door == "Kept for the door Front: challenge; badge; groups lab; hours mon 08:00-18:00; no lock"
    assert refusal(server.holder_of("enroller").patch(person, json={"expires_at": None})) == (
        403,
        "forbidden",
    )


@on_sqlite_only
def test_what_has_been_loosened_is_as_in_the_archive(url, server, admin, ada, back_up, restore_to):
    person = f"/subjects/{ada['subject_id']}"
    door = f"/doors/{server.door(badge=True, groups=['lab'])[0]['id']}"
    admin.patch(person, json={"suspended": True, "expires_at": "2021-01-01T12:00:00Z", "consent": "no"})
    archive, before = back_up(server), [admin.get(path).json() for path in (person, door)]
    loosened = {"suspended": False, "expires_at": None, "consent": "yes", "groups": ["lab"]}
    admin.patch(person, json=loosened).raise_for_status()
    admin.patch(door, json={"badge": False, "groups": []}).raise_for_status()
    restored = restore_to(url, archive)
    assert [admin.get(path).json() for path in (person, door)] == before
    assert restored.people.kept == restored.access.kept == []


def test_restoring_the_wrong_archive_first_lifts_no_bar(url, server, admin, people, back_up, restore_to):
    too_old = back_up(server)
    ada, bob = (admin.enroll(name, people[n][:2], force=True).json() for n, name in enumerate(["ada", "bob"]))
    wanted = back_up(server)
    admin.patch(f"/subjects/{ada['subject_id']}", json={"consent": "Withdrawn"}).raise_for_status()
    admin.patch(f"/subjects/{bob['subject_id']}", json={"display_name": "Bob"}).raise_for_status()
    restore_to(url, too_old)
    assert restore_to(url, wanted).people.kept == [stricter.Kept("ada", {"suspended": True})]
    assert [admin.identify(photos[0]).json()["decision"] for photos in people[:2]] == ["unknown", "match"]


@on_sqlite_only
def test_an_expiry_that_has_passed_stays_so_under_a_clock_that_was_set_back(
    url, server, admin, ada, back_up, restore_to, set_clock
):
    person, archive = f"/subjects/{ada['subject_id']}", back_up(server)
    admin.patch(person, json={"expires_at": tables.now().isoformat()})
    watch_clock(server.site.database)
    set_clock(timedelta(hours=-1))
    restore_to(url, archive)
    assert admin.get(person).json()["barred"] == "expired"

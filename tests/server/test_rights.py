"""Who can open which door, and when: shifts, holidays and PINs."""

from zoneinfo import ZoneInfo

import pytest

from tests.support.server import refusal

NIGHTS = [{"days": ["mon", "tue", "wed", "thu", "fri"], "start": "22:00", "end": "06:00"}]
OFFICE = [{"days": ["mon", "tue", "wed", "thu", "fri"], "start": "08:00", "end": "17:00"}]
NEVER_NOW = {"starts_at": "2999-01-01T00:00:00Z"}


@pytest.fixture
def person(ada):
    return f"/subjects/{ada['subject_id']}"


@pytest.fixture
def answer(admin, person):
    """How she can open the only door at that time of January 2029, which began on a Monday; or why not."""

    def answer(time="01T12:00", path=person):
        [right] = admin.get(f"{path}/rights", params={"at": f"2029-01-{time}Z"}).json()["items"]
        return right["by"] or right["reason"]

    return answer


def test_each_group_has_its_own_hours_or_else_the_doors(server, admin, person, answer):
    server.door(groups=["Night shift", "Visitors"], hours=OFFICE, group_hours={"NIGHT SHIFT": NIGHTS})
    times = ["01T05:00", "01T12:00", "01T22:00", "06T05:59", "06T06:00", "06T22:00"]
    for groups, expected in (
        (["Night shift"], [False, False, True, True, False, False]),
        (["Visitors"], [False, True, False, False, False, False]),
        (["Visitors", "Night shift"], [False, True, True, True, False, False]),
    ):
        admin.patch(person, json={"groups": groups})
        assert list(map(answer, times)) == ["face" if yes else "outside_hours" for yes in expected]
    admin.patch(person, json={"groups": ["Cleaners"]})
    assert answer() == "not_in_group"


def test_a_groups_hours_follow_its_name_and_leave_the_door_with_it(server, admin):
    door = f"/doors/{server.door(groups=['Nights', 'Days'], group_hours={'Nights': NIGHTS})[0]['id']}"
    nights = admin.get("/groups").json()["items"][1]
    admin.patch(f"/groups/{nights['id']}", json={"name": "Night shift"})
    assert admin.get(door).json()["group_hours"] == {"Night shift": NIGHTS}
    assert refusal(admin.patch(door, json={"group_hours": {"Nights": NIGHTS}})) == (422, "group_not_admitted")
    assert refusal(admin.patch(door, json={"group_hours": {"Days": []}})) == (422, "invalid_request")
    assert admin.patch(door, json={"groups": ["Days"]}).json()["group_hours"] == {}
    event = admin.get("/audit?action=update_door").json()["items"][0]
    assert event["changes"]["group_hours"] == {"old": {"Night shift": NIGHTS}, "new": {}}


def test_a_night_shift_belongs_to_the_day_on_which_it_begins_holiday_or_not(server, admin, answer):
    door = f"/doors/{server.door(hours=NIGHTS)[0]['id']}"
    admin.put("/holidays/2029-01-03", json={"name": "Founders' day"}).raise_for_status()
    times = ["03T05:00", "03T12:00", "03T23:00", "04T05:00", "04T23:00"]
    assert list(map(answer, times)) == ["face", "outside_hours", "holiday", "holiday", "face"]
    admin.patch(door, json={"hours": [NIGHTS[0] | {"days": ["hol"]}]})
    assert [answer(time) == "face" for time in times] == [False, False, True, True, False]
    admin.patch(door, json={"hours": []})
    assert answer("03T12:00") == "face"

    assert admin.get("/holidays").json()["items"] == [{"day": "2029-01-03", "name": "Founders' day"}]
    admin.delete("/holidays/2029-01-03").raise_for_status()
    assert refusal(admin.delete("/holidays/2029-01-03")) == (404, "holiday_not_found")
    [event] = admin.get("/audit?action=remove_holiday").json()["items"]
    assert (event["reason"], event["changes"]) == (
        "2029-01-03",
        {"name": {"old": "Founders' day", "new": None}},
    )


def test_the_day_is_the_sites_and_a_door_lists_those_who_can_open_it(start, people):
    admin = (server := start(time_zone=ZoneInfo("Asia/Tokyo"))).admin
    door = f"/doors/{server.door(groups=['Staff'], hours=OFFICE)[0]['id']}"
    for photos, name in zip(people, ["Zoe", "Émile", "Guest"], strict=False):
        admin.enroll(name, photos[:1], force=True, groups=["Staff"] * (name != "Guest")).raise_for_status()

    def admitted(**query):
        return admin.get(f"{door}/rights", params={"at": "2029-01-02T23:30Z", **query}).json()

    first = admitted(limit=1)
    pages = [first, admitted(after=first["next"])]
    assert [[right["subject"] for right in page["items"]] for page in pages] == [["Émile"], ["Zoe"]]
    admin.put("/holidays/2029-01-03", json={})
    assert admitted()["items"] == []
    assert refusal(admin.get(f"{door}/rights?at=0001-01-01T00:00:00Z")) == (422, "invalid_request")


def test_somebody_with_no_photo_comes_in_by_pin_alone_and_only_where_it_is_allowed(server, admin, answer):
    door = f"/doors/{server.door()[0]['id']}"
    bo = admin.post("/subjects", json={"subject": "bo", "consent": "no"}).json()
    path = f"/subjects/{bo['subject_id']}"
    assert (bo["images"], answer(path=path)) == (0, "no_photo")
    assert refusal(admin.post("/subjects", json={"subject": "BO"})) == (409, "subject_exists")
    assert refusal(server.holder_of("enroller").patch(path, json={"pin": "2580"})) == (403, "forbidden")
    for weak in ("", "258", "1234", "0000", "25 80", "٢٥٨٠"):
        assert refusal(admin.patch(path, json={"pin": weak})) == (422, "invalid_pin")

    bo = admin.patch(path, json={"pin": "258013"}).json()
    assert (bo["has_pin"], bo["barred"], answer(path=path)) == (True, None, "face_required")
    assert "258013" not in admin.get(path).text + admin.get("/audit").text
    admin.patch(door, json={"pin": True})
    assert answer(path=path) == "pin"
    assert (admin.patch(path, json=NEVER_NOW).json()["barred"], answer(path=path)) == ("not_started",) * 2

    admin.delete(path).raise_for_status()
    assert admin.get("/model").json()["subjects"] == 1


def test_an_enroller_gives_no_face_to_a_member_of_a_reserved_group(server, admin, people):
    admin.post("/groups", json={"name": "Vault", "reserved": True})
    admin.post("/subjects", json={"subject": "bo", "groups": ["Vault"]}).raise_for_status()
    assert refusal(server.holder_of("enroller").enroll("bo", people[1][:2])) == (403, "forbidden")
    admin.enroll("bo", people[1][:2]).raise_for_status()
    assert admin.identify(people[1][0]).json()["subject"] == "bo"


def test_a_label_that_has_become_anothers_badge_is_given_as_the_reason(server, admin, answer):
    server.door(badge=True)
    assert answer() == "face"
    admin.post("/subjects", json={"subject": "bo", "badges": ["ADA"]}).raise_for_status()
    assert answer() == "no_badge"

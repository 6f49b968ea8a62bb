"""Groups are things: listed, renamed, reserved and removed."""

import pytest

from tests.support.server import refusal


def listed(api):
    return {group["name"]: group for group in api.get("/groups").json()["items"]}


@pytest.fixture
def person(ada):
    return f"/subjects/{ada['subject_id']}"


def test_naming_a_new_group_makes_it_and_its_first_spelling_stands(server, admin, person, people):
    server.door(groups=["Night shift"])
    assert admin.patch(person, json={"groups": ["NIGHT SHIFT", "Lab", "lab"]}).json()["groups"] == [
        "Night shift",
        "Lab",
    ]
    admin.enroll("bob", people[1][:2], groups=["lab"]).raise_for_status()
    assert [(name, group["people"], group["doors"]) for name, group in listed(admin).items()] == [
        ("Lab", 2, []),
        ("Night shift", 1, ["Front"]),
    ]
    assert refusal(admin.post("/groups", json={"name": "LAB"})) == (409, "group_exists")
    first = admin.get("/groups?limit=1").json()
    assert [g["name"] for g in admin.get(f"/groups?after={first['next']}").json()["items"]] == ["Night shift"]


def test_people_and_doors_follow_a_new_name(server, admin, person):
    door = f"/doors/{server.door(groups=['Nightshift', 'Lab'])[0]['id']}"
    admin.patch(person, json={"groups": ["Nightshift"]})
    group = f"/groups/{listed(admin)['Nightshift']['id']}"
    assert refusal(admin.patch(group, json={"name": "lab"})) == (409, "group_exists")
    admin.patch(group, json={"name": "Night shift"}).raise_for_status()
    assert [admin.get(path).json()["groups"] for path in (door, person)] == [
        ["Night shift", "Lab"],
        ["Night shift"],
    ]
    [event] = admin.get("/audit?action=update_group").json()["items"]
    assert event["changes"] == {"name": {"old": "Nightshift", "new": "Night shift"}}


def test_removing_a_group_never_leaves_a_door_open_to_everybody(server, admin, person):
    door = f"/doors/{server.door(groups=['Lab'])[0]['id']}"
    admin.patch(person, json={"groups": ["Lab", "Staff"]})
    group = f"/groups/{listed(admin)['Lab']['id']}"
    assert refusal(admin.delete(group)) == (409, "group_in_use")
    admin.patch(door, json={"groups": ["Staff"]})
    admin.delete(group).raise_for_status()
    assert admin.get(person).json()["groups"] == list(listed(admin)) == ["Staff"]


def test_only_an_admin_hands_out_a_reserved_group(server, admin, person, people):
    enroller = server.holder_of("enroller")
    vault = admin.post("/groups", json={"name": "Vault", "reserved": True}).json()
    for refused in (
        enroller.patch(person, json={"groups": ["New", "vault"]}),
        enroller.enroll("ada", people[0][3:4], groups=["Vault"]),
        enroller.enroll("bob", people[1][:2], groups=["Vault"]),
        enroller.patch(f"/groups/{vault['id']}", json={"reserved": False}),
    ):
        assert refusal(refused) == (403, "forbidden")
    assert list(listed(admin)) == ["Vault"]
    admin.patch(person, json={"groups": ["Vault"]}).raise_for_status()
    assert enroller.patch(person, json={"groups": ["Vault", "Staff"]}).status_code == 200


def test_no_two_doors_share_a_name(server, admin):
    server.door()
    back = f"/doors/{server.door(name='Back')[0]['id']}"
    assert refusal(admin.post("/doors", json={"name": "front", "challenge": False})) == (409, "door_exists")
    assert refusal(admin.patch(back, json={"name": "FRONT"})) == (409, "door_exists")
    admin.patch(back, json={"name": "back"}).raise_for_status()
    admin.post("/keys", json={"name": "Front", "role": "kiosk"}).raise_for_status()
    assert [door["name"] for door in admin.get("/doors").json()["items"]] == ["Front", "back", "Front (2)"]

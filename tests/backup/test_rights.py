"""Groups, badges, PINs, shifts and holidays through a restore."""

from app.access import pins
from app.store import subjects


def hours(days, start, end):
    return [{"days": days.split(), "start": start, "end": end}]


def items(admin, path):
    return admin.get(path).json()["items"]


def test_a_renamed_group_is_still_the_archives_and_stays_reserved(
    url, server, admin, ada, back_up, restore_to
):
    person = f"/subjects/{ada['subject_id']}"
    nights = hours("mon", "22:00", "06:00")
    door = f"/doors/{server.door(groups=['Nightshift'], group_hours={'Nightshift': nights})[0]['id']}"
    admin.patch(person, json={"groups": ["Nightshift"]})
    archive = back_up(server)
    [group] = items(admin, "/groups")
    admin.patch(f"/groups/{group['id']}", json={"name": "Nights", "reserved": True}).raise_for_status()
    admin.post("/groups", json={"name": "Nightshift"}).raise_for_status()
    before = [admin.get(path).json() for path in (person, door, "/groups")]
    restored = restore_to(url, archive)
    assert [admin.get(path).json() for path in (person, door, "/groups")] == before
    assert restored.people.kept == restored.access.kept == []


def test_a_lost_badge_and_an_old_pin_do_not_come_back(url, server, admin, back_up, restore_to):
    bo = admin.post("/subjects", json={"subject": "bo", "badges": ["1001"], "pin": "2580"}).json()
    path, archive = f"/subjects/{bo['subject_id']}", back_up(server)
    changed = admin.patch(path, json={"badges": ["1002"], "pin": "1379"}).json()
    assert restore_to(url, archive).people.subjects == 1
    assert admin.get(path).json() == changed | {"photos": []}
    assert items(admin, "/subjects?q=1002") == [changed]
    with server.site.database.connect() as connection:
        assert pins.matches("1379", subjects.by_label(connection, "bo").pin)


def test_a_badge_that_has_gone_to_somebody_else_stays_theirs(url, server, admin, back_up, restore_to):
    admin.post("/subjects", json={"subject": "cy"}).raise_for_status()
    without_bo = back_up(server)
    admin.post("/subjects", json={"subject": "bo", "badges": ["1001"]}).raise_for_status()
    with_bo = back_up(server)
    restore_to(url, without_bo)
    admin.patch(f"/subjects/{items(admin, '/subjects')[0]['subject_id']}", json={"badges": ["1001"]})
    restore_to(url, with_bo)
    assert [person["badges"] for person in items(admin, "/subjects")] == [[], ["1001"]]
    taken = admin.post("/subjects", json={"subject": "cy", "badges": ["1001"]})
    assert taken.json()["subject"] == items(admin, "/subjects")[1]["subject"]


def test_a_group_keeps_the_hours_that_both_sides_give_it(url, server, admin, back_up, restore_to):
    archived = {"hours": hours("mon", "08:00", "18:00"), "group_hours": {"A": hours("mon", "06:00", "14:00")}}
    door = f"/doors/{server.door(groups=['A', 'B'], pin=True, **archived)[0]['id']}"
    archive = back_up(server)
    admin.patch(door, json={"pin": False, "group_hours": {"B": hours("mon hol", "14:00", "22:00")}})
    restore_to(url, archive)
    shared = {"A": hours("mon", "08:00", "14:00"), "B": hours("mon", "14:00", "18:00")}
    assert [admin.get(door).json()[name] for name in ("group_hours", "pin")] == [shared, False]


def test_holidays_stay_and_come_back_unless_that_opens_a_door(url, server, admin, back_up, restore_to):
    server.door(hours=hours("mon hol", "08:00", "18:00"))
    monday, sunday, tuesday = "2029-01-01", "2029-01-07", "2029-01-09"
    for day in (monday, sunday):
        admin.put(f"/holidays/{day}", json={}).raise_for_status()
    archive = back_up(server)
    for day in (monday, sunday):
        admin.delete(f"/holidays/{day}")
    admin.put(f"/holidays/{tuesday}", json={})
    restore_to(url, archive)
    assert [holiday["day"] for holiday in items(admin, "/holidays")] == [monday, tuesday]


def test_a_door_that_comes_back_does_not_take_anothers_name(url, server, admin, back_up, restore_to):
    door, archive = server.door()[0], back_up(server)
    admin.delete(f"/doors/{door['id']}")
    server.door()
    restore_to(url, archive)
    assert [door["name"] for door in items(admin, "/doors")] == ["Front (2)", "Front"]

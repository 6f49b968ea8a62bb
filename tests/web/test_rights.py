"""Groups, shifts, holidays and PINs in the console, and its answers about who can open what."""

from tests.web.browsing import MARKUP, confirm, expect, press, says

PHONE = {"width": 390, "height": 844}


def topmost(page):
    return page.get_by_role("dialog").last


def test_a_slip_in_a_groups_name_is_caught_and_a_group_can_be_renamed(console, admin, ada):
    admin.post("/groups", json={"name": "Night shift"}).raise_for_status()
    console.goto(f"/console#/person/{ada}")
    for name, answer in (("Nightshift", "Use Night shift"), ("Day shift", "Add")):
        press(console, "New group")
        console.get_by_label("Name of the group").fill(name)
        confirm(console, "Add")
        says(console, "Did you mean Night shift?")
        confirm(console, answer)
        expect(console.get_by_role("dialog")).to_have_count(0)
    press(console, "Save")
    says(console, "Saved")

    console.goto("/console#/groups")
    press(console, "Edit Day shift")
    console.get_by_label("Name").fill(MARKUP)
    console.get_by_label("Reserved").check()
    confirm(console, "Save")
    press(console, MARKUP)
    says(console, "Ada Byron")
    assert admin.get(f"/subjects/{ada}").json()["groups"] == ["Night shift", MARKUP]
    assert [group["reserved"] for group in admin.get("/groups").json()["items"]] == [True, False]
    console.get_by_label("Standing").select_option("Suspended")
    says(console, "Nobody matches")


def test_a_night_shift_is_set_on_a_phone_and_the_console_says_who_and_why(console, admin, ada):
    admin.patch(f"/subjects/{ada}", json={"groups": ["Night shift"]})
    admin.post("/doors", json={"name": "Front"}).raise_for_status()
    console.set_viewport_size(PHONE)
    press(console, "Doors")
    press(console, "Edit")
    console.get_by_role("checkbox", name="Night shift").check()
    press(own := console.get_by_role("group", name="Hours of Night shift"), "Add hours")
    own.get_by_label("From").fill("22:00")
    own.get_by_label("Until").fill("06:00")
    says(console, "begin on the ticked days, and end at 06:00 on the next day")
    assert topmost(console).evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    confirm(console, "Save")
    says(console, "Night shift: Mon–Fri 22:00–06:00 next day")

    press(console, "Holidays")
    press(console, "Add a holiday")
    console.get_by_label("Name").fill("Shutdown")
    console.get_by_label("Day", exact=True).fill("2029-01-03")
    console.get_by_label("Until").fill("2029-01-04")
    confirm(console, "Add")
    says(console, "4 Jan 2029")

    console.goto("/console#/doors")
    press(console, "Who can open it")
    console.get_by_label("At", exact=True).fill("2029-01-02T12:00")
    says(console, "Nobody")
    console.get_by_label("At", exact=True).fill("2029-01-02T23:30")
    confirm(console, "Ada Byron")
    says(console, "Which doors open for them?")
    console.get_by_label("At", exact=True).fill("2029-01-03T23:30")
    says(console, "It is a holiday")
    for day in ("2029-01-03", "2029-01-04"):
        admin.delete(f"/holidays/{day}").raise_for_status()


def test_somebody_with_no_photo_is_added_and_comes_in_by_badge_and_pin(console, admin):
    door = admin.post("/doors", json={"name": "Front", "pin": True}).json()
    console.set_viewport_size(PHONE)
    press(console, "People")
    press(console, "Add with no photo")
    for label, text in ("Name", "Bo Li"), ("Badges", "0041"), ("PIN", "2580"):
        topmost(console).get_by_label(label, exact=True).fill(text)
    confirm(console, "Add")
    says(console, "Opens by PIN")

    console.goto(admin.post(f"/doors/{door['id']}/pairing").json()["url"])
    for pin, answer in (("2581", "Not admitted"), ("2580", "Bo Li")):
        press(console, "Use a PIN")
        console.keyboard.type("0041\n")
        for key in (*pin, "OK"):
            confirm(console, key)
        says(console, answer)
    events = admin.get("/audit", params={"action": "attempt", "door_id": door["id"]}).json()["items"]
    assert [event["reason"] for event in events] == ["by_pin", "wrong_pin"]

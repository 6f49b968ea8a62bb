"""Filtering events, first in and last seen, and receivers."""

from tests.support.server import Api
from tests.support.webhook import SECRET, webhook_inbox
from tests.web.browsing import MARKUP, confirm, expect, press, says


def test_filters_survive_back_and_the_day_is_summed_up(console, admin, server, ada, photos):
    door = admin.post("/doors", json={"name": "Front", "challenge": False}).json()
    key = admin.post("/keys", json={"name": "k", "role": "kiosk", "door_id": door["id"]}).json()["key"]
    with Api(server.url, key) as kiosk:
        for groups in ([], ["board"]):
            admin.patch(f"/doors/{door['id']}", json={"groups": groups})
            kiosk.attempt([photos.ada[3].read_bytes()] * 3)

    press(console, "Events")
    person, lines = console.get_by_label("Person"), console.locator(".event")
    person.fill("byron")
    person.press("Enter")
    expect(lines).to_have_count(3)
    console.get_by_label("Outcome").select_option("denied")
    console.get_by_label("From").fill("2020-01-01")
    expect(lines).to_have_count(1)
    lines.get_by_role("link").click()
    says(console, "Their events")
    console.go_back()
    expect(lines).to_contain_text(["DeniedAda Byron"])
    expect(lines).to_have_count(1)
    expect(person).to_have_value("Ada Byron (1815)")
    expect(console.get_by_label("From")).to_have_value("2020-01-01")
    assert "Ada" not in console.url
    with console.expect_download() as export:
        press(console, "Export CSV")
    assert len(export.value.path().read_text().splitlines()) == 2

    press(console, "First in, last seen")
    expect(console.locator(".attendance")).to_contain_text(["Ada Byron"])
    console.get_by_label("To", exact=True).fill("2020-01-01")
    says(console, "Nobody came in")


def test_a_receiver_is_added_tried_and_edited_without_its_secret(console, admin):
    press(console, "Events")
    press(console, "Receivers")
    with webhook_inbox() as inbox:
        press(console, "Add a receiver")
        console.get_by_label("Name", exact=True).fill(MARKUP)
        console.get_by_label("Address").fill(inbox.target["url"])
        console.get_by_label("Signing secret").fill(SECRET)
        console.get_by_label("Grants").uncheck()
        confirm(console, "Add it")
        says(console, "By id only")
        press(console, "Edit")
        console.get_by_label("Send people's names").check()
        confirm(console, "Save")
        says(console, "By name")
        press(console, "Send a test")
        says(console, "took the test message")
    assert "granted" not in admin.get("/receivers").json()["items"][0]["events"]

    press(console, "Edit")
    console.get_by_label("Send to").select_option("mqtt")
    console.get_by_label("Address").fill(inbox.target["url"].replace("http", "mqtt"))
    confirm(console, "Save")
    says(console, "The broker could not be reached")
    press(console, "Remove")
    confirm(console, "Remove it")
    says(console, "No receivers yet")

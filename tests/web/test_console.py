"""People, photos and signing in."""

import base64
import re

import pytest

from tests.web.browsing import MARKUP, choose, confirm, expect, press, says

SECTIONS = ("Home", "People", "Try", "Events", "Doors", "Keys", "Model")


def test_a_new_user_is_enrolled_from_the_camera_recognised_and_erased(console, admin, camera, photos):
    says(console, "Nobody is enrolled yet")
    assert "key" not in console.url
    press(console, "Enrol a person")
    camera.show_photo(photos.ada[0])
    press(console, "Use the camera")
    press(console, "Take 3 photos")
    for taken in (1, 2, 3):
        console.locator(".tray li").nth(taken - 1).wait_for()
        camera.show_photo(photos.ada[taken])
    console.get_by_label("Name").fill("Ada Byron")
    console.keyboard.press("Enter")
    says(console, "Ada Byron is enrolled")

    press(console, "Try a photo")
    press(console, "Use the camera")
    press(console, "Take a photo")
    expect(console.locator(".verdict h2")).to_have_text("Ada Byron")
    choose(console, photos.stranger[0])
    expect(console.locator(".verdict h2")).to_have_text("No match")

    press(console, "Ada Byron")
    press(console, "Erase")
    confirm(console, "Erase for good")
    says(console, "Nobody is enrolled yet")
    assert admin.identify(photos.ada[0].read_bytes()).json()["reason"] == "empty_gallery"


def test_each_dropped_photo_gets_its_own_advice(console, admin, photos):
    press(console, "Enrol a person")
    files = [base64.b64encode(content).decode() for content in (b"no image", photos.ada[0].read_bytes())]
    dropped = console.evaluate_handle(
        """(files) => {
            const drop = new DataTransfer();
            for (const file of files) drop.items.add(new File([Uint8Array.fromBase64(file)], "photo.jpg"));
            return drop;
        }""",
        files,
    )
    console.locator(".stage").dispatch_event("drop", {"dataTransfer": dropped})
    console.get_by_label("Name").fill("Ada")
    press(console, "Enrol")
    says(console, "1 photo added. 1 left out")
    advice = admin.enroll("Ada", [b"no image"]).json()["images"][0]["detail"]
    expect(console.locator(".tray small")).to_have_text([advice, "Enrolled"])


def test_a_known_label_or_face_is_not_enrolled_unasked(console, admin, ada, photos):
    console.goto("/console#/enrol")
    choose(console, photos.ada[1])
    console.get_by_label("Name").fill("1815")
    press(console, "Enrol")
    says(console, "would go to Ada Byron")
    confirm(console, "Cancel")
    console.get_by_label("Name").fill("Her twin")
    press(console, "Enrol")
    says(console, "already enrolled as Ada Byron (1815)")
    assert admin.get("/model").json()["subjects"] == 1
    press(console, "Enrol anyway")
    confirm(console, "Force it")
    says(console, "Her twin is enrolled")


def test_a_cover_changes_what_is_taken_apart(console, ada, photos):
    press(console, "Try")
    choose(console, photos.ada[3])
    expect(console.locator(".equation img")).to_have_count(3)
    says(console, "Threshold")
    seen = console.get_by_alt_text("X", exact=True)
    bare = seen.get_attribute("src")

    press(console, "Sunglasses")
    expect(seen).not_to_have_attribute("src", bare)
    press(console, "Clear")
    expect(seen).to_have_attribute("src", bare)

    canvas = console.locator("canvas")
    box = canvas.bounding_box()
    start, end = ({"x": share * box["width"], "y": 0.55 * box["height"]} for share in (0.2, 0.8))
    canvas.drag_to(canvas, source_position=start, target_position=end)
    expect(seen).not_to_have_attribute("src", bare)


def test_editing_sends_only_what_was_edited(console, admin, ada):
    path, expiry = f"/subjects/{ada}", "2099-01-31T08:00:42Z"
    admin.patch(path, json={"groups": ["a, b"], "expires_at": expiry})
    console.goto(f"/console#/person/{ada}")
    expect(console.get_by_label("Access ends")).to_have_value("2099-01-31T09:00")
    console.get_by_label("Name").fill("Ada Lovelace")
    press(console, "Save")
    expect(console.get_by_role("heading", level=1)).to_have_text("Ada Lovelace")
    press(console, "Suspend")
    expect(console.locator("main .tag")).to_have_text("Suspended")
    press(console, "Delete photo 1")
    confirm(console, "Delete")
    says(console, "2 photos")
    person = admin.get(path).json()
    assert (person["groups"], person["expires_at"], person["suspended"]) == (["a, b"], expiry, True)


def test_the_server_searches_and_pages_the_people(console, admin, ada, photos):
    admin.enroll("bob", [photos.bob[0].read_bytes()]).raise_for_status()
    console.route(re.compile("/subjects.*limit=50"), lambda it: it.continue_(url=it.request.url + "&limit=1"))
    press(console, "People")
    names = console.locator(".lines strong")
    expect(names).to_have_text(["Ada Byron"])
    press(console, "Show more")
    expect(names).to_have_text(["Ada Byron", "bob"])
    console.get_by_label("Search people").fill("BO")
    expect(names).to_have_text(["bob"])
    console.get_by_label("Search people").fill("%")
    says(console, "Nobody matches")


@pytest.mark.parametrize("width", [320, 1280])
def test_names_stay_text_and_inside_the_window(console, admin, photos, width):
    name = MARKUP + "W" * 140
    admin.enroll(name, [photos.ada[0].read_bytes()], groups=[name]).raise_for_status()
    door = admin.post("/doors", json={"name": name, "groups": [name]}).json()
    admin.post("/keys", json={"name": name, "role": "kiosk", "door_id": door["id"]})
    console.set_viewport_size({"width": width, "height": 700})
    for section in SECTIONS:
        press(console.get_by_role("navigation"), section)
        expect(console).to_have_title(f"{section} · rdlrr")
        if section == "Try":
            choose(console, photos.ada[0])
        if section not in ("Home", "Model"):
            says(console, name)
        assert console.locator("body script, img[src=x]").count() == 0
        assert console.evaluate("document.documentElement.scrollWidth") <= width, section


def test_an_enroller_signs_in_by_keyboard_sees_less_and_is_put_out_when_revoked(page, admin, ada):
    desk = admin.post("/keys", json={"name": "Desk", "role": "enroller"}).json()
    page.goto("/console")
    expect(page.get_by_label("Admin or enroller key")).to_be_focused()
    page.keyboard.type("wrong ключ\n")
    says(page, "This key is unknown")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(desk["key"] + "\n")
    expect(page.locator("nav a")).to_have_text(["Home", "People", "Try", "Model"])
    assert page.evaluate("localStorage.length") == 0

    page.goto(f"/console#/person/{ada}")
    says(page, "Only an admin sees stored faces")
    expect(page.get_by_role("button", name="Erase")).to_have_count(0)
    admin.delete(f"/keys/{desk['id']}")
    says(page, "Your key was revoked")
    assert desk["key"] not in page.evaluate("JSON.stringify(sessionStorage)")


def test_leaving_a_view_switches_the_camera_off(console):
    press(console, "Try")
    press(console, "Use the camera")
    says(console, "Take a photo")
    track = console.locator("video").evaluate_handle("(video) => video.srcObject.getTracks()[0]")
    press(console, "People")
    says(console, "Nobody is enrolled yet")
    assert track.evaluate("(track) => track.readyState") == "ended"

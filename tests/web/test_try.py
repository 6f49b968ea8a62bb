"""The console's Try page."""

from tests.support.photos import side_by_side
from tests.web.browsing import choose, expect, press, says


def test_every_face_is_shown_and_a_cover_goes_on_the_chosen_one(console, ada, photos):
    group = side_by_side((photos.ada[3], 800), (photos.stranger[0], 1200), height=800)
    press(console, "Try")
    choose(console, {"name": "group.png", "mimeType": "image/png", "buffer": group})
    verdict = console.locator(".verdict")
    expect(console.locator(".crowd button")).to_have_text(["No match", "Ada Byron"])
    expect(verdict).to_contain_text("No match")
    console.get_by_role("button", name="Ada Byron").click()
    expect(verdict).to_contain_text("Ada Byron")
    press(console, "Mask")
    expect(verdict).to_contain_text("of the face is covered")
    expect(console.locator(".crowd button").last).to_have_attribute("aria-pressed", "true")


def test_no_verdict_stands_beside_the_next_person(console, ada, photos):
    press(console, "Try")
    choose(console, photos.ada[3])
    verdict = console.locator(".verdict h2")
    expect(verdict).to_have_text("Ada Byron")
    press(console, "Use the camera")
    expect(verdict).to_be_hidden()
    press(console, "Stop the camera")
    expect(verdict).to_be_visible()

    held = []
    console.route("**/identify*", lambda route: held.append(route))
    with console.expect_request("**/identify*"):
        choose(console, photos.stranger[0])
    expect(verdict).to_have_text("Looking…")
    expect(console.locator(".equation")).to_have_count(0)
    held[0].continue_()
    expect(verdict).to_have_text("No match")


def test_on_a_phone_the_verdict_stays_in_sight(console, ada, photos):
    console.set_viewport_size({"width": 390, "height": 664})
    press(console, "Try")
    choose(console, photos.ada[3])
    says(console, "Recognised")
    for part in ("canvas", ".covers", ".ranking"):
        console.locator(part).scroll_into_view_if_needed()
        expect(console.locator(".verdict")).to_be_in_viewport(ratio=0.9)

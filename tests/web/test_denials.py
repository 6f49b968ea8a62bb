"""Possible matches, kept faces, and enrolling at a door."""

import pytest

from tests.support.server import Api, eventually
from tests.web.browsing import confirm, expect, press, says


@pytest.fixture
def kiosk(server, admin):
    door = admin.post("/doors", json={"name": "Gate", "challenge": False}).json()
    key = admin.post("/keys", json={"name": "Gate", "role": "kiosk", "door_id": door["id"]}).json()["key"]
    with Api(server.url, key) as kiosk:
        kiosk.post("/heartbeat")
        yield kiosk


def test_a_possible_match_is_compared_before_it_is_added(console, admin, ada, kiosk, photos):
    console.goto("/console#/doors")
    press(console, "Edit")
    console.get_by_label("Days to keep the faces of denials").fill("3")
    confirm(console, "Save")
    says(console, "Faces are kept for 3 days")
    kiosk.attempt([photos.stranger[1].read_bytes()] * 3)

    console.goto(f"/console#/events/{ada}")
    says(console, "Possible match: Ada Byron")
    says(console, "% covered")
    press(console, "See the face")
    dialog = console.get_by_role("dialog")
    expect(dialog.get_by_role("img", name="At the door")).to_be_visible()
    expect(dialog.get_by_role("img", name="Ada Byron")).to_have_count(2)
    dialog.get_by_label("I can see that this is the same person").check()
    confirm(console, "Add to their photos")
    says(console, "no more like Ada Byron")
    assert admin.get(f"/subjects/{ada}").json()["images"] == 3

    dialog.get_by_label("Add it anyway").check()
    confirm(console, "Add to their photos")
    says(console, "Added to their photos")
    says(console, "Face viewed")
    expect(console.get_by_role("button", name="See the face")).to_have_count(0)
    assert admin.get(f"/subjects/{ada}").json()["images"] == 4


def test_a_newcomer_is_enrolled_from_a_doors_camera(console, admin, kiosk, photos):
    console.goto("/console#/enrol")
    press(console, "Take one at this door")
    says(console, "look at the camera of Gate")
    taken, frame = console.get_by_role("img", name="From Gate"), {"image": photos.bob[1].read_bytes()}
    eventually(lambda: kiosk.post("/doorway/frames", files=frame) and taken.count())
    console.get_by_label("Name", exact=True).fill("bob")
    press(console, "Enrol")
    says(console, "bob is enrolled")
    assert admin.identify(photos.bob[2].read_bytes()).json()["subject"] == "bob"

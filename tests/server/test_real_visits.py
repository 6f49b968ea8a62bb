"""Whole visits by real people and real prints, with every network."""

import io

import numpy as np
import pytest
from PIL import Image

from bench import pointing, visits
from tests.faces.helpers import encoded
from tests.support.server import on_sqlite_only

pytestmark = on_sqlite_only


@pytest.fixture
def site(start, shared):
    return start(input="photos", model_dir=shared / "models", kiosk_rate=1000)


def show(kiosk, frame, interval=0.2):
    return kiosk.post("/doorway/frames", files={"image": frame}, data={"interval": interval}).json()["show"]


def test_the_challenge_admits_only_a_known_head_that_makes_the_turns_itself(site):
    site.admin.enroll(
        "ada", [pointing.photo("p03", 2, degrees) for degrees in (0, -15, 15)]
    ).raise_for_status()
    reader = site.site.gallery.reader
    ada, eve = (visits.real(name, 1, reader, 45) for name in ("p03", "p04"))

    def visit(visitor):
        (_, kiosk), shown = site.door(challenge=True), []

        def see(frame, at):
            shown.append(show(kiosk, frame))
            return None if shown[-1] in ("granted", "denied") else shown[-1]

        visits.film(visitor, see, np.random.default_rng(0))
        return site.last_attempt()["reason"], len({"turn_left", "turn_right"}.intersection(shown))

    assert visit(ada) == visit(visits.real("p03", 1, reader, 45, "sunglasses")) == (None, 2)
    assert visit(eve) == ("below_threshold", 2)  # nobody is told before the end
    assert visit(visits.handover(ada, eve))[0] == "face_changed"


def test_a_door_with_no_challenge_refuses_a_print_and_a_face_in_the_corner(site, shared):
    live, prints = (
        [path.read_bytes() for path in sorted((shared / "data/nuaa" / kind / "0002").iterdir())]
        for kind in ("live", "print")
    )
    site.admin.enroll("ada", live[:2], force=True).raise_for_status()
    door, kiosk = site.door()
    assert door["picture_check"]
    assert kiosk.attempt(live[2:5])["outcome"] == "granted"
    assert {show(kiosk, frame) for frame in prints[:20]} <= {"come_closer", "look", "denied"}
    assert site.last_attempt()["reason"] == "picture"

    frame = Image.new("RGB", (640, 480), "grey")
    with Image.open(io.BytesIO(live[2])) as picture:
        frame.paste(picture.resize((200, 150)))
    assert kiosk.attempt([encoded(frame)] * 6)["outcome"] == "pending"


def test_a_door_says_when_the_server_cannot_check_for_pictures(server):
    assert server.door()[0]["picture_check"] is False

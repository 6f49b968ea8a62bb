"""Coming in by badge and PIN."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.access import pins
from app.access.pins import TRIES

PIN, WRONG = "258013", "258014"


@pytest.fixture
def server(start):
    return start(cooldown_after=100)


@pytest.fixture
def bo(admin):
    person = {"subject": "bo", "badges": ["1001"], "pin": PIN, "consent": "refused"}
    return f"/subjects/{admin.post('/subjects', json=person).raise_for_status().json()['subject_id']}"


def keypad(server, **door):
    """Types at a new door, and gives the reason on record."""
    kiosk = server.door(**{"pin": True} | door)[1]

    def enter(pin=PIN, badge="1001"):
        told = kiosk.post("/doorway/pin", json={"badge": badge, "pin": pin}).raise_for_status().json()
        if told["show"] == "cooldown":
            return "cooldown"
        event = server.last_attempt()
        assert (told["outcome"], told["subject"]) == (
            ("granted", "bo") if event["reason"] == "by_pin" else ("denied", None)
        )
        return event["reason"]

    return enter


def test_a_pin_stands_in_for_a_face_and_for_nothing_else(server, admin, bo, ada):
    enter = keypad(server)
    tries = [enter(), enter(WRONG), enter(badge="1002"), enter(badge="bo"), enter(badge="ada")]
    assert tries == ["by_pin", "wrong_pin", "unknown_badge", "unknown_badge", "no_pin"]
    assert (keypad(server, pin=False)(), keypad(server, groups=["Lab"])()) == (
        "face_required",
        "not_in_group",
    )
    for change, reason in ({"suspended": True}, "suspended"), ({"badges": ["1003"]}, "unknown_badge"):
        admin.patch(bo, json=change).raise_for_status()
        assert enter() == reason


def test_wrong_pins_in_a_row_lock_it_at_every_door_until_an_admin_sets_it(server, admin, bo):
    front, back = keypad(server), keypad(server)
    assert [front(pin) for pin in [WRONG] * (TRIES - 1) + [PIN]][-1] == "by_pin"
    assert [front(WRONG) for _ in range(TRIES)] == ["wrong_pin"] * TRIES
    assert (back(), back(WRONG), admin.get(bo).json()["barred"]) == ("pin_locked",) * 3
    admin.patch(bo, json={"pin": PIN}).raise_for_status()
    assert back() == "by_pin"


def test_tries_at_several_doors_at_once_are_all_counted(server, admin, bo):
    kiosks = [server.door(pin=True)[1] for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda k: k.post("/doorway/pin", json={"badge": "1001", "pin": WRONG}), kiosks * 2))
    reasons = [event["reason"] for event in admin.get("/audit?action=attempt").json()["items"]]
    assert sorted(reasons) == ["pin_locked"] * (8 - TRIES) + ["wrong_pin"] * TRIES


def test_trying_one_pin_on_many_badges_pauses_the_door(start, bo):
    enter = keypad(start(cooldown_after=2))
    assert [enter(badge=badge) for badge in ("7", "8", "1001")] == ["unknown_badge"] * 2 + ["cooldown"]


def test_a_badge_that_is_removed_while_its_pin_is_checked_opens_nothing(server, admin, bo, monkeypatch):
    def matches_as_the_badge_goes(*_):
        return admin.patch(bo, json={"badges": []}).is_success

    monkeypatch.setattr(pins, "matches", matches_as_the_badge_goes)
    assert keypad(server)() == "unknown_badge"

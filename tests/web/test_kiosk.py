import time

import pytest

from app.faces import FaceReader, Weights
from bench.heads import head
from tests.support.server import Api, eventually, running_server
from tests.web.browsing import MARKUP, expect, press, says

TURNS = {"turn_left": 32, "turn_right": -32}
DEGREES_A_STEP = 4


@pytest.fixture
def pair(page, admin):
    """Opens the pairing link of a new door, and gives the door's path."""

    def pair(**fields):
        door = admin.post("/doors", json={"name": "Front", "challenge": False} | fields).json()
        page.goto(admin.post(f"/doors/{door['id']}/pairing").json()["url"])
        reaches(page, "badge" if door["badge"] else "idle")
        return f"/doors/{door['id']}"

    return pair


def reaches(page, state):
    page.locator(f"#door[data-state={state}]").wait_for()


def decisions(admin, door):
    events = admin.get("/audit", params={"action": "attempt", "door_id": door.rpartition("/")[2]}).json()
    return [event["reason"] or event["outcome"] for event in reversed(events["items"])]


def test_a_member_is_granted_once_and_a_stranger_is_refused(page, admin, server, pair, ada, camera, photos):
    admin.patch(f"/subjects/{ada}", json={"display_name": MARKUP})
    door = pair(lock={"kind": "http", "url": f"{server.url}/healthz"})
    camera.show_photo(photos.ada[3])
    expect(page.locator("#message")).to_have_text(f"Welcome {MARKUP}")
    reaches(page, "lingering")
    camera.show_nobody()
    reaches(page, "idle")
    camera.show_photo(photos.stranger[0])
    reaches(page, "denied")
    assert decisions(admin, door) == ["granted", "below_threshold"]


def test_a_head_that_follows_the_arrows_in_the_mirror_is_granted(
    page, admin, pair, ada, camera, photos, model_dir, tmp_path
):
    photo = photos.ada[0].read_bytes()
    turning = head(photo, FaceReader("photos", Weights(model_dir, tmp_path)).nearest_face(photo))
    door = pair(challenge=True)
    expect(page.locator("video")).to_have_css("transform", "matrix(-1, 0, 0, 1, 0, 0)")
    degrees, arrows, deadline = 0, {}, time.monotonic() + 60
    while not decisions(admin, door):
        assert time.monotonic() < deadline
        with page.expect_response(lambda response: "/doorway" in response.url):
            camera.show(turning.turned(degrees))
        state, arrow_is_left = page.evaluate(
            "[door.dataset.state, guide.firstChild.getBoundingClientRect().x < innerWidth / 2]"
        )
        arrows[state] = arrow_is_left
        degrees += max(-DEGREES_A_STEP, min(DEGREES_A_STEP, TURNS.get(state, 0) - degrees))
    assert decisions(admin, door) == ["granted"]
    assert (arrows["turn_left"], arrows["turn_right"]) == (True, False)


def test_a_badge_is_read_from_the_keyboard(page, admin, pair, ada, camera, photos):
    camera.show_photo(photos.ada[3])
    door = pair(badge=True)
    page.keyboard.type("9999\n")
    reaches(page, "denied")
    page.keyboard.type("1815\n")
    reaches(page, "granted")
    assert decisions(admin, door) == ["unknown_badge", "granted"]


def test_a_failed_lock_is_no_welcome(page, server, pair, ada, camera, photos):
    pair(lock={"kind": "http", "url": f"{server.url}/no-relay"})
    camera.show_photo(photos.ada[3])
    says(page, "The lock did not answer")


def test_a_paused_door_says_so(page, admin, server, pair, photos):
    key = admin.post("/keys", json={"name": "Other", "role": "kiosk", "door_id": pair().rpartition("/")[2]})
    with Api(server.url, key.json()["key"]) as other:
        for _ in range(3):
            other.attempt([photos.stranger[0].read_bytes()] * 3)
    says(page, "Several attempts were denied")


def test_somebody_who_walks_away_does_not_hold_the_door(page, admin, pair, camera, photos):
    door = pair(challenge=True)
    camera.show_photo(photos.ada[0])
    page.locator("#door[data-state^=turn]").wait_for()
    camera.show_nobody()
    reaches(page, "idle")
    assert len(decisions(admin, door)) == 1


def test_a_typed_code_pairs_until_the_key_is_revoked(page, admin):
    door = f"/doors/{admin.post('/doors', json={'name': MARKUP}).json()['id']}"
    code = admin.post(f"{door}/pairing").json()["code"]
    page.goto("/kiosk")
    page.get_by_label("Pairing code").fill("AAAA-AAAA-AAAA")
    press(page, "Pair")
    says(page, "wrong, used or expired")
    page.get_by_label("Pairing code").fill(f"{code[:4]}-{code[4:]}".lower())
    press(page, "Pair")
    says(page, MARKUP)
    eventually(lambda: admin.get(door).json()["last_heartbeat"])

    rebooted = page.context.new_page()
    page.close()
    rebooted.goto("/kiosk")
    reaches(rebooted, "idle")
    admin.delete(door)
    says(rebooted, "key was revoked")


def test_a_used_link_stops_the_old_door_unless_it_is_the_one_that_paired(page, admin, server):
    front, back = (admin.post("/doors", json={"name": name}).json()["id"] for name in ("Front", "Back"))
    own, used = (admin.post(f"/doors/{door}/pairing").json() for door in (front, back))
    with Api(server.url, used["code"]) as another_tablet:
        another_tablet.post("/pair").raise_for_status()

    def start_at(url):
        page.goto("about:blank")
        page.goto(url)

    for _ in range(2):  # a kiosk browser may open the same link at every start
        start_at(own["url"])
        reaches(page, "idle")
    for url in (used["url"], "/kiosk"):
        start_at(url)
        says(page, "wrong, used or expired")
        expect(page.locator("#door")).to_be_hidden()
    press(page, "Keep serving the old door")
    says(page, "Front")


def test_the_console_can_make_its_own_device_a_kiosk(console, admin):
    admin.post("/doors", json={"name": "Front"})
    press(console, "Doors")
    press(console, "Pair kiosk")
    with console.context.expect_page() as opened:
        press(console, "Use this device")
    reaches(opened.value, "idle")
    assert opened.value.evaluate("sessionStorage.length") == 0  # the admin's key stays behind
    expect(console.get_by_role("dialog")).to_have_count(0)


def test_it_recovers_from_a_lost_camera(page, pair, ada, camera, photos):
    pair()
    page.evaluate(
        """() => {
            navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotFoundError"));
            preview.srcObject.getTracks()[0].stop();
        }"""
    )
    says(page, "No camera was found")
    page.evaluate("delete navigator.mediaDevices.getUserMedia")
    camera.show_photo(photos.ada[3])
    reaches(page, "granted")


def test_it_recovers_from_a_lost_server(page, pair, ada, camera, photos):
    pair()
    page.context.route("**", lambda route: route.abort())
    reaches(page, "offline")
    page.context.unroute("**")
    camera.show_photo(photos.ada[3])
    reaches(page, "granted")


def test_it_starts_while_its_server_is_down(page):
    with running_server() as server, Api(server.url, server.key) as admin:
        door = admin.post("/doors", json={"name": "Front", "badge": True, "challenge": False}).json()
        page.goto(admin.post(f"/doors/{door['id']}/pairing").json()["url"])
        reaches(page, "badge")
        eventually(lambda: page.evaluate("caches.match('kiosk').then(Boolean)"))
    page.reload()
    reaches(page, "offline")

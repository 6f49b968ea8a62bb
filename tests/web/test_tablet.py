"""The kiosk page as an appliance: its camera, its screen, and its start without a server."""

from tests.support.server import Api, eventually, running_server
from tests.web.browsing import says

# A camera that hangs: its track stays live, and sends nothing more.
FREEZING_CAMERA = """
navigator.mediaDevices.getUserMedia = async () => {
    if (window.isFrozen) throw new DOMException("", "NotReadableError");
    const pen = document.createElement("canvas").getContext("2d");
    setInterval(() => window.isFrozen || pen.fillRect(0, 0, 300, 150), 50);
    return pen.canvas.captureStream();
};
"""
# As in WebKit, which refuses a page that nobody has touched.
WAKE_LOCK_AFTER_A_TOUCH = """
window.locks = [];
addEventListener("pointerdown", () => (window.isTouched = true));
navigator.wakeLock.request = async () => {
    if (!window.isTouched) throw new DOMException("", "NotAllowedError");
    locks.push({ released: false });
    return locks.at(-1);
};
"""


def pair(page, admin, **fields):
    door = admin.post("/doors", json={"name": "Front"} | fields).json()
    page.goto(admin.post(f"/doors/{door['id']}/pairing").json()["url"])
    says(page, "Present your badge" if door["badge"] else "Step up to enter")


def test_a_badge_door_notices_a_frozen_camera_and_a_lost_server_between_heartbeats(page, admin):
    page.add_init_script(FREEZING_CAMERA)
    page.context.route("**/heartbeat", lambda route: route.fulfill(json={"door": {"name": "Front"}}))
    pair(page, admin, badge=True)
    page.evaluate("window.isFrozen = true")
    says(page, "No camera")
    page.evaluate("window.isFrozen = false")
    says(page, "Present your badge")
    page.context.route("**/doorway/frames", lambda route: route.abort())
    says(page, "Reconnecting")


def test_a_touch_keeps_the_screen_awake(page):
    page.add_init_script(WAKE_LOCK_AFTER_A_TOUCH)
    page.goto("/kiosk")
    page.mouse.click(5, 5)
    page.mouse.click(5, 5)
    assert page.evaluate("locks.length") == 1
    page.evaluate("locks[0].released = true")
    page.mouse.click(5, 5)
    assert page.evaluate("locks.length") == 2


def test_every_form_of_its_address_opens_with_the_server_up_or_down(page):
    def each_address_says(text):
        for path in ("/kiosk/", "/kiosk?x=1", "/kiosk/?x=1", "/kiosk"):
            page.goto(server.url + path)
            says(page, text)

    with running_server() as server, Api(server.url, server.key) as admin:
        pair(page, admin, badge=True, challenge=False)
        eventually(lambda: page.evaluate("caches.match('kiosk').then(Boolean)"))
        each_address_says("Present your badge")
    each_address_says("Reconnecting")

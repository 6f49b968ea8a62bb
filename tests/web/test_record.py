"""What the console says of events, and what it offers a viewer and the holder of a printed key."""

import re

from tests.support.server import Api, running_server
from tests.support.stub_http import stub_http
from tests.web.browsing import confirm, expect, press, says


def test_an_opening_is_not_green_until_its_lock_has_opened(console, admin):
    with stub_http(lambda exchange: exchange.reply(401, b"")) as relay:
        door = admin.post("/doors", json={"name": "Gate", "lock": {"kind": "http", "url": relay}}).json()
        admin.post(f"/doors/{door['id']}/open")
    [opening] = admin.get("/audit?action=open_door").json()["items"]
    unanswered = {"items": [opening | {"lock": None}], "next": None}
    console.route("**/audit?*", lambda route: route.fulfill(json=unanswered))
    press(console, "Events")
    expect(console.locator(".event .tag:not(.good)")).to_have_text("Told to open")
    console.unroute("**/audit?*")
    expect(console.locator(".event .tag.bad")).to_have_text("Did not open")
    expect(console.locator(".event .tag.good")).to_have_count(0)


def test_a_viewer_reads_what_changed_and_is_offered_no_change(page, admin):
    door = admin.post("/doors", json={"name": "Vault", "groups": ["Board"]}).json()
    admin.patch(f"/doors/{door['id']}", json={"groups": [], "challenge": False})
    admin.delete(f"/doors/{door['id']}")
    admin.delete(f"/keys/{admin.post('/keys', json={'name': 'Desk', 'role': 'enroller'}).json()['id']}")
    viewer = admin.post("/keys", json={"name": "Guard", "role": "viewer"}).json()

    page.goto(f"/console#key={viewer['key']}")
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Events", "Keys", "Model"])
    expect(page.locator(".event")).to_contain_text(
        [
            "Key revokedDeskEnroller · by RDLRR_ADMIN_KEY",
            "Door removedVault",
            "Door changedVaultGroups: Board → none; challenge: on → off",
        ]
    )
    press(page, "Keys")
    says(page, "Viewer · made on")
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)


def test_the_printed_key_is_replaced_by_one_that_lasts(page):
    with running_server(RDLRR_ADMIN_KEY="") as server:
        link, printed = re.search(r"(\S+#key=(\S+))", server.log.read_text()).groups()
        page.goto(link)
        press(page, "Make my own key")
        own = page.get_by_label("Key", exact=True).input_value()
        with page.expect_event("load"):
            confirm(page, "Done")
        says(page, "Welcome to rdlrr")
        expect(page.get_by_text("Your key ends")).to_have_count(0)
        with Api(server.url, printed) as before, Api(server.url, own) as after:
            assert before.get("/me").status_code == 401
            assert after.get("/me").json()["expires_at"] is None

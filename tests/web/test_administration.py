"""Doors, keys, events and the model."""

import numpy as np
from standardwebhooks import Webhook

from app.faces.weights import YUNET
from tests.support.relays import Shelly
from tests.support.server import Api, running_server
from tests.support.stub_http import stub_http
from tests.web.browsing import confirm, expect, press, says


def test_a_door_is_added_tested_and_removed(console, admin, server):
    press(console, "Doors")
    press(console, "Add a door")
    console.get_by_label("Name").fill("Front")
    console.get_by_label("Lock", exact=True).select_option("http")
    console.get_by_label("Address").fill(f"{server.url}/no-relay")
    press(console, "Add hours")
    console.get_by_label("Until").fill("00:00")
    confirm(console, "Add")
    expect(console.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    console.keyboard.press("Escape")
    says(console, "Mon–Fri 08:00–24:00 (UTC)")
    (door,) = admin.get("/doors").json()["items"]
    assert door["challenge"]

    press(console, "Test lock")
    confirm(console, "Open it")
    says(console, "The lock answered HTTP 404")
    confirm(console, "Cancel")
    press(console, "Edit")
    console.get_by_label("Address").fill(f"{server.url}/healthz")
    confirm(console, "Save")
    expect(console.get_by_role("dialog")).to_have_count(0)
    press(console, "Test lock")
    confirm(console, "Open it")
    says(console, "The lock answered, and opened")

    key = admin.post("/keys", json={"name": "k", "role": "kiosk", "door_id": door["id"]}).json()["key"]
    with Api(server.url, key) as kiosk:
        kiosk.post("/heartbeat")
    says(console, "just now")
    press(console, "Remove")
    confirm(console, "Remove it")
    says(console, "No doors yet")


def test_a_webhook_is_signed_with_the_secret_that_was_shown(console, admin):
    calls = []
    with stub_http(lambda call: (calls.append(call), call.reply(200, b""))) as url:
        press(console, "Doors")
        press(console, "Add a door")
        console.get_by_label("Name").fill("Side")
        console.get_by_label("Lock", exact=True).select_option("webhook")
        console.get_by_label("Address").fill(url)
        secret = console.get_by_label("Signing secret").input_value()
        confirm(console, "Add")
        says(console, "Scan this")
        (door,) = admin.get("/doors").json()["items"]
        admin.post(f"/doors/{door['id']}/open")
    assert Webhook(secret).verify(calls[0].body, dict(calls[0].headers))["type"] == "door.open"


def test_a_relays_password_outlasts_an_edit_that_does_not_show_it(console, certify):
    own = certify("shelly")
    with stub_http(shelly := Shelly("hunter2"), own.tls) as url:
        press(console, "Doors")
        press(console, "Add a door")
        console.get_by_label("Name").fill("Side")
        console.get_by_label("Lock", exact=True).select_option("http")
        console.get_by_label("Address").fill(f"{url}/wrong")
        console.get_by_text("Password, token or certificate").click()
        console.get_by_label("User").fill("admin")
        console.get_by_label("Password").fill("hunter2")
        console.get_by_label("Headers").fill("X-Site: a:b\n")
        console.get_by_label("Certificate").fill(own.file.read_text())
        confirm(console, "Add")
        says(console, "Scan this")
        console.keyboard.press("Escape")

        press(console, "Edit")
        expect(console.get_by_label("Password")).to_have_value("********")
        expect(console.get_by_label("Headers")).to_have_value("X-Site: ********")
        console.get_by_label("Address").fill(url + Shelly.PATH)
        confirm(console, "Save")
        press(console, "Test lock")
        confirm(console, "Open it")
        says(console, "The lock answered, and opened.")
    assert shelly.openings == 1


def test_a_key_is_shown_once_and_revoked(console, server):
    press(console, "Keys")
    press(console, "Make a key")
    console.get_by_label("Name").fill("Reception")
    confirm(console, "Make it")
    with Api(server.url, console.get_by_label("Key", exact=True).input_value()) as desk:
        confirm(console, "Done")
        assert desk.get("/me").json()["role"] == "enroller"
        press(console, "Revoke Reception")
        confirm(console, "Revoke it")
        expect(console.get_by_role("button", name="Revoke Reception")).to_have_count(0)
        assert desk.get("/me").status_code == 401


def test_a_denial_appears_live_with_its_reason(console, admin, server, ada, photos):
    door = admin.post("/doors", json={"name": "Vault", "groups": ["board"], "challenge": False}).json()
    key = admin.post("/keys", json={"name": "k", "role": "kiosk", "door_id": door["id"]}).json()["key"]
    press(console, "Events")
    console.get_by_label("Kind of event").select_option("attempt")
    says(console, "No events yet")
    with Api(server.url, key) as kiosk:
        kiosk.attempt([photos.ada[3].read_bytes()] * 3)
    expect(console.locator(".event")).to_contain_text(
        ["DeniedAda ByronNot in any of this door's groups · Vault"]
    )
    with console.expect_download() as export:
        press(console, "Export CSV")
    assert "not_in_group" in export.value.path().read_text()


def test_the_model_is_retrained_and_exported(console, admin, ada):
    version = admin.settled()["version"]
    press(console, "Model")
    with console.expect_response("**/model/retrain"):
        press(console, "Retrain")
    retrained = admin.settled()["version"]
    assert retrained > version
    expect(console.locator(".figures dd").last).to_have_text(str(retrained))
    says(console, "1 of 1 shard trained")
    with console.expect_download() as export:
        press(console, "Export")
    with np.load(export.value.path()) as arrays:
        assert "group0/D" in arrays


def test_a_missing_network_and_a_lost_server_are_announced(page, model_dir, tmp_path):
    (tmp_path / YUNET.name).symlink_to(model_dir / YUNET.name)
    with running_server(RDLRR_INPUT="photos", RDLRR_MODEL_DIR=tmp_path) as server:
        page.goto(f"{server.url}/console#key={server.key}")
        expect(page.locator(".warnings")).to_contain_text("embedding")
    expect(page.locator(".warnings")).to_contain_text("The server does not answer")

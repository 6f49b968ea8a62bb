"""`rdlrr receivers`, `rdlrr attendance`, and the filters of `rdlrr audit`."""

import json
import re

from standardwebhooks import Webhook

from kiosk import Client
from tests.support.broker import Mosquitto
from tests.support.stub_http import stub_http


def test_a_webhook_is_added_tried_changed_and_removed(rdlrr, admin):
    calls = []
    with stub_http(lambda exchange: (calls.append(exchange), exchange.reply(200, b""))) as url:
        added = rdlrr(
            "receivers", "add", "Guards", "--webhook", f"{url}/hunter2", "--events", "denied, paused"
        )
        assert rdlrr("receivers", "test", "guards") == "Delivered.\n"
    signed = Webhook(re.search(r"whsec_\S+", added)[0]).verify(calls[0].body, dict(calls[0].headers))
    assert signed["type"] == "door.test"
    rdlrr("receivers", "test", "Guards", exit_code=1)

    rdlrr("receivers", "set", "Guards", "--names")
    listed = rdlrr("receivers")
    assert re.search(rf"Guards +{url} +denied, paused +yes", listed)
    for wrong in ([], ["--events", "opened"], ["--events", ""], ["--topic", "a"], ["--user", "me"]):
        rdlrr("receivers", "set", "Guards", *wrong, exit_code=2)
    rdlrr("receivers", "remove", "Guards", "--yes")
    assert list(admin.receivers()) == []
    assert "receiver Guards;" in rdlrr("audit", "--action", "remove_receiver")


def test_a_broker_gets_its_password_from_standard_input(rdlrr, tmp_path):
    broker = Mosquitto(tmp_path)
    with broker.running():
        options = ["--mqtt", broker.url, "--user", "me", "--topic", "north", "--discovery", ""]
        rdlrr("receivers", "add", "Home", *options, input="hunter2\n")
        rdlrr("receivers", "test", "Home")
        [target] = (receiver["target"] for receiver in json.loads(rdlrr("receivers", "--json")))
        rdlrr("receivers", "remove", "Home", "--yes")
    assert (target["password"], target["topic"], target["discovery"]) == ("********", "north", None)


def test_a_grant_is_found_by_its_outcome_and_in_the_days_attendance(rdlrr, admin, server, shared, tmp_path):
    photos = sorted((shared / "data/caltech/c01").iterdir())
    admin.enroll("ada", photos[:3], display_name="Ada Byron")
    key = admin.create_key("k", "kiosk", admin.create_door(name="Front", challenge=False)["id"])["key"]
    with Client(server.url, key) as kiosk:
        attempt = kiosk.start_attempt()
        while attempt["outcome"] == "pending":
            attempt = kiosk.send_frame(attempt["id"], photos[3])

    assert "granted" in rdlrr("audit", "--subject", "ada", "--outcome", "granted")
    assert json.loads(rdlrr("audit", "--subject", "ada", "--outcome", "denied", "--json")) == []
    assert "Ada Byron" in rdlrr("attendance", "--door", "Front")
    rdlrr("attendance", "--to", "31 Jan 2020", "--day-starts", "6:00", "--csv", tmp_path / "none.csv")
    assert len((tmp_path / "none.csv").read_text().splitlines()) == 1

"""The everyday commands, against a real server."""

import json

import numpy as np
import pytest
from PIL import Image
from standardwebhooks import Webhook

from tests.support.relays import HomeAssistant, Shelly
from tests.support.stub_http import stub_http


@pytest.fixture
def ada(rdlrr, people):
    """Enrols the people, and gives a photo of ada."""
    rdlrr("enroll", people, "--wait")
    return min((people / "ada").iterdir())


def test_identify_and_verify(rdlrr, ada, faces, tmp_path):
    assert rdlrr("identify", ada, "--save", tmp_path / "seen.png").startswith("match: ada\n")
    with Image.open(tmp_path / "seen.png") as picture:
        assert picture.width > 2 * picture.height
    assert json.loads(rdlrr("identify", faces["cy"][0], "--json"))["decision"] == "unknown"
    rdlrr("verify", "ada", ada)
    rdlrr("verify", "bo", ada, exit_code=1)


def test_a_persons_life(rdlrr, admin, ada):
    rdlrr("subjects", "suspend", "ADA")
    assert rdlrr("identify", ada).startswith("unknown")
    rdlrr("subjects", "resume", "ada")
    rdlrr("subjects", "rename", "ada", "007")
    rdlrr("subjects", "set", "007", "--name", "Ada Byron", "--expires", "31 Dec 2090", "--groups", "a, b")
    assert rdlrr("identify", ada).startswith("match: 007 (Ada Byron)")
    assert "2090-12-31 23:59:59" in rdlrr("subjects", "--search", "byron")

    photo = json.loads(rdlrr("subjects", "show", "007", "--json"))["photos"][0]["id"]
    rdlrr("subjects", "erase", "007", "--photo", photo, "--yes")
    assert rdlrr("subjects", "show", "007").count("\nphoto ") == 2

    rdlrr("subjects", "erase", "Ada Byron", "--yes", exit_code=2)
    rdlrr("subjects", "erase", "00", "--yes", exit_code=2)
    rdlrr("subjects", "erase", "007", input="n", exit_code=1)
    rdlrr("subjects", "erase", "007", input="y")
    assert [person["subject"] for person in admin.subjects()] == ["bo"]


def test_fitting_three_doors(rdlrr, admin, tmp_path):
    calls = []

    def lock(exchange):
        calls.append(exchange)
        exchange.reply(200, {})

    with stub_http(lock) as url:
        rdlrr("doors", "add", "Front", "--relay", f"{url}/open?password=secret")
        added = rdlrr(
            "doors", "add", "Lab", "--webhook", url, "--groups", "lab", "--hours", "sat-sun 8:00-18:00"
        )
        rdlrr("doors", "add", "Store", "--badge", "--no-challenge")
        rdlrr("doors", "open", "front")
        rdlrr("doors", "open", "Lab")
        rdlrr("doors", "open", "Store", exit_code=1)
    relay, webhook = calls
    assert (relay.command, relay.path) == ("GET", "/open?password=secret")
    assert Webhook(added.split()[-1]).verify(webhook.body, dict(webhook.headers))["type"] == "door.open"

    listed = rdlrr("doors")
    assert "sat,sun 08:00-18:00" in listed
    assert "secret" not in listed
    rdlrr("doors", "set", "Lab", "--hours", "always")
    lab = next(door for door in admin.doors() if door["name"] == "Lab")
    assert (lab["hours"], lab["groups"], lab["lock"]["kind"], lab["challenge"]) == (
        [],
        ["lab"],
        "webhook",
        True,
    )
    assert "/kiosk#" in rdlrr("doors", "pair", "Lab")

    assert "open_door" in rdlrr("audit", "--door", "Front", "--since", "2020-01-01")
    rdlrr("audit", "--door", "Front", "--action", "open_door", "--csv", tmp_path / "log.csv")
    assert len((tmp_path / "log.csv").read_text().splitlines()) == 2
    rdlrr("doors", "remove", "Store", "--yes")
    assert "Store" not in rdlrr("doors")


def test_the_recipes_for_a_shelly_and_for_home_assistant(rdlrr, certify):
    own = certify("shelly")
    with stub_http(shelly := Shelly("hunter2"), own.tls) as url:
        options = ["--relay", url + shelly.PATH, "--user", "admin", "--certificate", own.file]
        rdlrr("doors", "add", "Front", *options, exit_code=2)
        rdlrr("doors", "add", "Front", *options, input="hunter2\n")
        rdlrr("doors", "open", "Front")
    with stub_http(home := HomeAssistant("hunter2")) as url:
        options = ["--relay", url + home.PATH, "--body", '{"entity_id": "lock.side"}']
        rdlrr("doors", "add", "Side", *options, "--header", "Authorization", input="Bearer hunter2\n")
        rdlrr("doors", "open", "Side")
    assert (shelly.openings, home.opened) == (1, ["lock.side"])
    assert "hunter2" not in rdlrr("doors", "--json")


def test_a_reception_key_enrols_until_it_is_revoked(rdlrr, people):
    key = rdlrr("keys", "create", "reception", "--role", "enroller").strip()
    rdlrr("enroll", people, "--wait", key=key)
    rdlrr("subjects", "suspend", "ada", key=key)
    rdlrr("subjects", "erase", "ada", "--yes", key=key, exit_code=1)
    assert "reception" in rdlrr("keys")
    rdlrr("keys", "revoke", "reception")
    rdlrr("subjects", key=key, exit_code=1)
    assert "key reception; role: enroller > -" in rdlrr("audit", "--action", "revoke_key")


def test_a_viewer_is_told_that_a_lock_failed(rdlrr):
    with stub_http(lambda exchange: exchange.reply(401, b"")) as relay:
        rdlrr("doors", "add", "Gate", "--relay", relay)
        rdlrr("doors", "open", "Gate", exit_code=1)
    key = rdlrr("keys", "create", "guard", "--role", "viewer").strip()
    assert "granted, lock failed" in rdlrr("audit", "--door", "Gate", "--action", "open_door", key=key)


@pytest.mark.usefixtures("ada")
def test_the_model_is_shown_retrained_and_exported(rdlrr, tmp_path):
    version = json.loads(rdlrr("model", "--json"))["version"]
    rdlrr("model", "retrain", "--wait")
    assert json.loads(rdlrr("model", "--json"))["version"] > version
    assert "stranger rate" in rdlrr("model")
    rdlrr("model", "export", tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as arrays:
        assert any("D" in name for name in arrays)

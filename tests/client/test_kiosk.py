"""`rdlrr kiosk` as a process, against a real server."""

import json

import pytest
from PIL import Image

from app.faces.weights import SFACE, YUNET
from app.scratch import free_port
from tests.support.command_line import run_rdlrr
from tests.support.server import running_server


@pytest.fixture(scope="module")
def server(model_dir, tmp_path_factory):
    """With no picture check, which would refuse these grey photos."""
    weights = tmp_path_factory.mktemp("weights")
    for source in (YUNET, SFACE):
        (weights / source.name).symlink_to(model_dir / source.name)
    with running_server(RDLRR_INPUT="photos", RDLRR_MODEL_DIR=weights, RDLRR_KIOSK_RATE="1000") as server:
        yield server


@pytest.fixture
def kiosk(rdlrr, server, people, faces, tmp_path):
    """Plays a list of names to a kiosk at a new door, a frame each. None is an empty doorway."""
    rdlrr("enroll", people)

    def play(names, door="--no-challenge", options=(), stdin="", **variables):
        rdlrr("doors", "add", "Front", *door.split())
        key = rdlrr("keys", "create", "kiosk", "--role", "kiosk", "--door", "Front").strip()
        (frames := tmp_path / "frames").mkdir()
        for number, name in enumerate(names):
            with Image.open(faces[name][number % 3]) if name else Image.new("L", (92, 112)) as picture:
                picture.save(frames / f"{number}.png")
        variables = {"RDLRR_URL": server.url, "RDLRR_KEY": key} | variables
        done = run_rdlrr("kiosk", "--source", frames, "--fps", 50, *options, stdin=stdin, **variables)
        assert key not in done.stdout + done.stderr
        return done, [
            line["subject"] or line["outcome"] for line in map(json.loads, done.stdout.splitlines())
        ]

    return play


def test_one_grant_a_visit(kiosk, admin):
    names = ["ada"] * 8 + ["bo"] * 6 + [None] * 8 + ["bo"] * 4 + [None] * 8 + ["cy"] * 3
    done, lines = kiosk(names, options=["--rearm", 0.1, "--on-grant", "printenv RDLRR_SUBJECT"])
    assert (lines, done.returncode) == (["ada", "bo", "bo", "denied"], 0)
    assert [line for line in done.stderr.splitlines() if line in ("ada", "bo", "cy")] == ["ada", "bo", "bo"]
    (door,) = admin.doors()
    assert door["last_heartbeat"]
    decided = [event["outcome"] for event in admin.audit(action="attempt", door_id=door["id"])]
    assert decided == ["denied", "granted", "granted", "granted"]


def test_being_recognised_does_not_meet_the_challenge(kiosk):
    done, lines = kiosk(["ada"] * 10, door="--challenge")
    assert set(lines) == {"denied"}
    assert "Look at the camera." in done.stderr


@pytest.mark.parametrize(
    ("typed", "options", "expected"),
    [("ada\n", [], "ada"), ("bo\n", [], "denied"), ("", [], "denied"), ("", ["--badge", "ada"], "ada")],
)
def test_a_badge_door_needs_the_face_and_its_badge(kiosk, typed, options, expected):
    assert kiosk(["ada"] * 6, "--no-challenge --badge", options, typed)[1] == [expected]


def test_without_a_server_the_door_stays_shut(kiosk):
    done, lines = kiosk(["ada"] * 4, RDLRR_URL=f"http://127.0.0.1:{free_port()}")
    assert (lines, done.returncode) == (["error"], 3)

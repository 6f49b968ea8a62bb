"""Sites and archives that the release 0.1.0 itself has written, and starts that must change nothing."""

import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import MetaData, select

from app.faces.weights import SFACE
from app.scratch import free_port
from app.store.cipher import new_key
from bench.site import scratch_site
from tests.support.command_line import environment, run_rdlrr
from tests.support.files import database_files
from tests.support.server import Api, on_sqlite_only, postgres_for, running_server

RELEASE = "3d8622e"
ADMIN_KEY = "an-admin-key-for-these-tests"
PNG = b"\x89PNG\r\n"
NAMES = ["ada", "bob", "cy"]
KILLED_REBUILD = """
import itertools, os, signal
from app.cli import main
from app.store import photos

replace, calls = photos.replace_template, itertools.count()
photos.replace_template = lambda *a: replace(*a) if next(calls) < 4 else os.kill(os.getpid(), signal.SIGKILL)
main(["rebuild"])
"""


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The variables that make `rdlrr` the release."""
    folder, git = tmp_path_factory.mktemp("release"), ["git", "-C", Path(__file__).parents[2]]
    if subprocess.run([*git, "cat-file", "-e", RELEASE], capture_output=True).returncode:
        pytest.skip("needs the project's git history")
    subprocess.run([*git, "archive", "--output", folder / "source.tar", RELEASE], check=True)
    subprocess.run(["tar", "-xf", "source.tar"], cwd=folder, check=True)
    return {"PYTHONPATH": folder, "PYTHONSAFEPATH": "1"}


@pytest.fixture(scope="session")
def faces(orl):
    return dict(zip(NAMES, orl.values(), strict=False))


@pytest.fixture
def no_network(model_dir, tmp_path):
    """A folder of weights that has only the detector."""
    (folder := tmp_path / "detector").mkdir()
    (folder / "yunet_n_dynamic.onnx").symlink_to(model_dir / "yunet_n_dynamic.onnx")
    return folder


def settings_of(site, weights):
    return {
        "RDLRR_DATABASE_URL": site.url,
        "RDLRR_INPUT": site.input,
        "RDLRR_MODEL_DIR": weights,
        "RDLRR_ADMIN_KEY": ADMIN_KEY,
        "RDLRR_BACKUP_PASSPHRASE": "correct horse battery staple",
    }


@contextmanager
def serving(env):
    with running_server(**env) as server, Api(server.url, ADMIN_KEY) as admin:
        yield admin


def populate(env, faces):
    """Gives the lists that the API then shows, and a kiosk's key."""
    with serving(env) as admin:
        details = {"display_name": "Ада 李", "expires_at": "2099-01-01T00:00:00Z", "consent": "signed"}
        ids = {
            name: admin.enroll(name, photos[:3], force=True, groups=["lab"], **details).json()["subject_id"]
            for name, photos in faces.items()
        }
        admin.patch(f"/subjects/{ids['bob']}", json={"suspended": True}).raise_for_status()
        admin.delete(f"/subjects/{ids['cy']}").raise_for_status()
        door = admin.post("/doors", json={"name": "Lab", "groups": ["lab"], "challenge": False}).json()
        key = admin.post("/keys", json={"name": "Lab", "role": "kiosk", "door_id": door["id"]}).json()["key"]
        assert admin.settled()["state"] == "ready"
        return {
            path: admin.get(path).json()["items"] for path in ("/subjects", "/doors", "/keys", "/audit")
        }, key


def assert_whole(env, faces, lists, kiosk_key):
    with serving(env) as admin, Api(admin.base_url, kiosk_key) as kiosk:
        for path in ("/subjects", "/doors", "/keys"):
            for then, today in zip(lists[path], admin.get(path).json()["items"], strict=True):
                assert then.items() <= today.items()
        events = {(event["at"], event["action"]) for event in admin.get("/audit").json()["items"]}
        assert events >= {(event["at"], event["action"]) for event in lists["/audit"]}
        model = admin.settled()
        assert (model["state"], model["images"], model["damaged_images"]) == ("ready", 6, 0)
        assert kiosk.attempt(faces["ada"][:3])["outcome"] == "granted"
        assert admin.identify(faces["bob"][0]).json()["reason"] == "suspended"
        assert admin.identify(faces["cy"][0]).json()["subject"] is None
        return model


def test_a_site_of_the_release_is_encrypted_by_its_first_start_with_a_key(kind, release, faces, tmp_path):
    with scratch_site("crops", postgres_for(kind)) as site:
        env = settings_of(site, tmp_path)
        written = populate(env | release, faces)
        assert PNG in database_files(site.url)
        assert_whole(env | {"RDLRR_ENCRYPTION_KEY": new_key()}, faces, *written)
        assert PNG not in database_files(site.url)


def everything(site):
    """Each table with its rows, whatever the schema."""
    with site.database.connect() as connection:
        (metadata := MetaData()).reflect(connection)
        return {
            name: sorted(map(repr, map(tuple, connection.execute(select(t)))))
            for name, t in metadata.tables.items()
        }


@pytest.mark.parametrize("input", ["crops", "photos"])
def test_a_site_of_the_release_opens_and_its_backup_restores(input, kind, release, faces, tmp_path, request):
    weights = request.getfixturevalue("no_network") if input == "photos" else tmp_path
    with scratch_site(input, postgres_for(kind)) as old, scratch_site(input, postgres_for(kind)) as new:
        old_env, new_env = settings_of(old, weights), settings_of(new, weights)
        written = populate(old_env | release, faces)
        assert run_rdlrr("backup", tmp_path / "archive", **old_env, **release).returncode == 0
        assert "groups" in everything(old)
        assert_whole(old_env, faces, *written)

        for env in (new_env, old_env):  # an empty database, and the site as it has been upgraded
            restored = run_rdlrr("restore", tmp_path / "archive", "--yes", **env)
            assert restored.returncode == 0, restored.stderr
            assert_whole(env, faces, *written)


def test_the_releases_free_text_groups_admit_the_same_people(site, release, faces, tmp_path):
    env, memberships = settings_of(site, tmp_path), {"ada": ["LAB", "lab"], "bob": ["Nightshift"], "cy": []}
    with serving(env | release) as admin:
        for name, groups in memberships.items():
            admin.enroll(name, faces[name][:1], force=True, groups=groups, display_name=f"José {name}")
        for groups in (["Lab"], ["Night shift"], []):
            admin.post("/doors", json={"name": "Gate", "groups": groups, "challenge": False})
    run_rdlrr("backup", tmp_path / "archive", **env, **release).check_returncode()

    def admitted(admin):
        doors = admin.get("/doors").json()["items"]
        rights = {door["name"]: admin.get(f"/doors/{door['id']}/rights").json()["items"] for door in doors}
        return sorted(rights), [[right["subject"] for right in at_door] for at_door in rights.values()]

    def restore(env):
        run_rdlrr("restore", tmp_path / "archive", "--yes", **env).check_returncode()

    expected = (["Gate", "Gate (2)", "Gate (3)"], [["ada"], [], ["ada", "bob", "cy"]])
    with serving(env) as admin:
        assert admitted(admin) == expected
        assert len(admin.get("/subjects?q=bob+jose").json()["items"]) == 1
        groups = admin.get("/groups").json()["items"]
        assert [group["name"] for group in groups] == ["Lab", "Night shift", "Nightshift"]
        admin.patch(f"/groups/{groups[0]['id']}", json={"name": "Laboratory"}).raise_for_status()
        restore(env)
        assert (admitted(admin), len(admin.get("/groups").json()["items"])) == (expected, 3)
    with scratch_site("crops") as new:
        restore(settings_of(new, tmp_path))
        with serving(settings_of(new, tmp_path)) as admin:
            assert admitted(admin) == expected
            assert len(admin.get("/subjects?q=bob+jose").json()["items"]) == 1


def test_a_start_that_fails_or_is_killed_leaves_the_release_its_site(site, release, faces, tmp_path):
    env = settings_of(site, tmp_path)
    written, before = populate(env | release, faces), everything(site)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in run_rdlrr("serve", "--port", port, **env).stderr
    for name, value in (("RDLRR_INPUT", "photos"), ("RDLRR_GAMMA", "-1")):
        assert name in run_rdlrr("serve", "--port", port, **env | {name: value}).stderr
    killed = subprocess.run([sys.executable, "-c", KILLED_REBUILD], env=environment(**env))
    assert killed.returncode == -signal.SIGKILL
    assert everything(site) == before
    assert_whole(env, faces, *written)


@on_sqlite_only
def test_only_a_command_lets_a_gallery_go_without_its_network(kind, release, faces, no_network, tmp_path):
    def assert_refused(site):
        before = everything(site)
        for command in (["serve", "--port", free_port()], ["rebuild"]):
            refused = run_rdlrr(*command, **settings_of(site, no_network))
            assert (refused.returncode, SFACE.name in refused.stderr) == (1, True)
        assert everything(site) == before

    with scratch_site("photos") as site, scratch_site("photos") as other:
        env, without, with_dlib = settings_of(site, no_network), tmp_path / "without", tmp_path / "with"
        written = populate(env | release, faces)
        run_rdlrr("backup", without, **env, **release).check_returncode()
        with site.database.write() as connection:  # as the release wrote it when it had dlib's file
            connection.exec_driver_sql(
                "UPDATE gallery SET fingerprint = fingerprint || '+dlib-resnet-55533b28a958'"
            )
        run_rdlrr("backup", with_dlib, **env, **release).check_returncode()
        assert_refused(site)
        for target, archive in ((other, with_dlib), (site, without)):
            run_rdlrr("restore", archive, "--yes", **settings_of(target, no_network)).check_returncode()
            assert_refused(target)

        assert "Rebuilt 6 photos" in run_rdlrr("rebuild", "--without-embedding", **env).stdout
        assert assert_whole(env, faces, *written)["embedding"] is None

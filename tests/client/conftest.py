import shutil

import pytest
from click.testing import CliRunner

from app.cli import main
from kiosk import Client
from tests.support.server import running_server


@pytest.fixture(scope="package")
def server(model_dir):
    with running_server(RDLRR_INPUT="photos", RDLRR_MODEL_DIR=model_dir, RDLRR_KIOSK_RATE="1000") as server:
        yield server


@pytest.fixture
def admin(server):
    """A client for the server, whose people and doors last for one test."""
    with Client(server.url, server.key) as client:
        yield client
        for person in list(client.subjects()):
            client.erase_subject(person["subject_id"])
        for door in list(client.doors()):
            client.remove_door(door["id"])
        for group in list(client.groups()):
            client.remove_group(group["id"])


@pytest.fixture
def rdlrr(server, admin):
    def run(*arguments, exit_code=0, key=server.key, input=None):
        env = {"RDLRR_URL": server.url, "RDLRR_KEY": key, "RDLRR_CA_FILE": None}
        result = CliRunner().invoke(main, list(map(str, arguments)), input, env, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.stdout

    return run


@pytest.fixture(scope="package")
def faces(orl):
    """Ten photos each of three people."""
    complete = [photos for photos in orl.values() if len(photos) == 10]
    return dict(zip(["ada", "bo", "cy"], complete, strict=False))


@pytest.fixture
def people(faces, tmp_path):
    """A folder in which ada and bo have three photos each."""
    for name in ("ada", "bo"):
        (folder := tmp_path / "people" / name).mkdir(parents=True)
        for photo in faces[name][:3]:
            shutil.copy(photo, folder)
    return tmp_path / "people"

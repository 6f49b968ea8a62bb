"""A site under a key: encrypting it, changing the key, and being started with the wrong one."""

import io
import json
import signal
import subprocess
import sys
from contextlib import closing

import pytest
from pydantic import SecretStr
from sqlalchemy import select, update

from app.backup import open_archive, restore
from app.problems import Problem
from app.store import tables
from app.store.cipher import Cipher, Keyed, new_key, read_key
from app.store.setup import change_key, open_database
from tests.backup.conftest import PASSPHRASE
from tests.server.test_receivers import inbox  # noqa: F401
from tests.support.files import database_files, pieces_of_faces
from tests.support.server import eventually, on_sqlite_only, refusal

KEY, NEW_KEY = SecretStr(new_key()), SecretStr(new_key())
LOCK = {
    "kind": "webhook",
    "url": "http://127.0.0.1:9/relay-7731",
    "secret": "whsec_c2VjcmV0LW9mLXRoZS1yZWxheQ==",
}
KILLED_WHILE_ENCRYPTING = """
import os, signal, sys
from sqlalchemy import event, make_url
from app.store.cipher import Keyed, read_key
from app.store.setup import migrate, open_database

database = open_database(make_url(sys.argv[1]), Keyed(read_key(sys.argv[2])))

@event.listens_for(database.engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if statement.startswith("INSERT INTO encryption"):
        os.kill(os.getpid(), signal.SIGKILL)

migrate(database)
os.kill(os.getpid(), signal.SIGKILL)
"""


def cipher(key):
    return Keyed(read_key(key.get_secret_value()))


@pytest.fixture
def filled(start, people, inbox):  # noqa: F811
    """Starts a site that has Ada, trained, and a secret of each kind. Gives it with their traces."""

    def filled(**settings):
        server = start(**settings)
        server.admin.enroll("ada", people[0][:3], wait=True).raise_for_status()
        server.door(lock=LOCK)
        target = inbox.target | {"url": f"{inbox.target['url']}/guards-5108"}
        server.admin.post("/receivers", json={"name": "Guards", "target": target}).raise_for_status()
        server.admin.post("/subjects", json={"subject": "pat", "pin": "8264"}).raise_for_status()
        leaver = server.admin.post("/subjects", json={"subject": "lee"}).json()
        server.admin.delete(f"/subjects/{leaver['subject_id']}").raise_for_status()
        with server.site.database.read() as connection:
            hashes = [tables.subjects.c.pin, tables.tombstones.c.label_digest]
            hashes = [connection.scalar(select(column).where(column.is_not(None))) for column in hashes]
        texts = ["relay-7731", "guards-5108", LOCK["secret"], *hashes]
        return server, [*map(str.encode, texts), *pieces_of_faces(server.site.database)]

    return filled


@pytest.fixture
def is_whole(people):
    def is_whole(server):
        model, admin = server.admin.settled(), server.admin
        assert (model["state"], model["damaged_images"]) == ("ready", 0)
        answer = admin.identify(people[0][0]).json()
        person = f"/subjects/{answer['subject_id']}"
        assert (
            admin.get(f"{person}/images/{admin.get(person).json()['photos'][0]['id']}").content[1:4] == b"PNG"
        )
        return admin.get("/doors").json()["items"][0]["lock"]["kind"] == LOCK["kind"]

    return is_whole


def test_a_new_site_with_a_key_writes_nothing_plain(filled, on_disk, is_whole):
    server, traces = filled(encryption_key=KEY)
    assert is_whole(server)
    assert on_disk(traces) == []


def test_setting_the_key_encrypts_a_site_and_leaves_no_plain_copy(start, filled, on_disk, is_whole):
    server, traces = filled()
    for number in range(60):  # enough to split and merge the table's pages
        door, _ = server.door(name=f"Door {number}", lock=LOCK)
        if number % 3:
            server.admin.delete(f"/doors/{door['id']}")
    server.stop()
    assert len(on_disk(traces)) > 8

    server = start(encryption_key=KEY)

    assert is_whole(server)
    assert on_disk(traces) == []
    assert len(start(encryption_key=KEY).admin.get("/audit?action=encrypt").json()["items"]) == 1


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_kill_before_or_after_the_commit_loses_nothing(when, start, filled, url, on_disk, is_whole):
    server, traces = filled()
    server.stop()
    script = KILLED_WHILE_ENCRYPTING.replace("INSERT", "INSERT" if when == "before" else "never")
    killed = subprocess.run([sys.executable, "-c", script, url, KEY.get_secret_value()])
    assert killed.returncode == -signal.SIGKILL
    if when == "before":
        server = start()
        assert is_whole(server)
        server.stop()
    assert is_whole(start(encryption_key=KEY))
    assert on_disk(traces) == []


@on_sqlite_only
@pytest.mark.parametrize(("key", "message"), [(None, "is not set"), (NEW_KEY, "is not its key")])
def test_a_missing_or_wrong_key_stops_everything_and_changes_nothing(key, message, start, filled, url, rdlrr):
    filled(encryption_key=KEY)[0].stop()
    before = database_files(url)
    with pytest.raises(Problem, match=f"RDLRR_ENCRYPTION_KEY {message}"):
        start(encryption_key=key)
    backup = rdlrr(
        "backup", "out", RDLRR_DATABASE_URL=url, RDLRR_ENCRYPTION_KEY=key and key.get_secret_value()
    )
    assert (backup.exit_code, message in backup.output) == (1, True)
    assert database_files(url).startswith(before)  # and the index of an empty log


def test_the_key_can_be_changed(start, filled, url, rdlrr, is_whole, monkeypatch):
    monkeypatch.setattr("app.commands.reencrypt.configure_logs", lambda level: None)
    filled(encryption_key=KEY)[0].stop()
    env = {"RDLRR_DATABASE_URL": url, "RDLRR_ENCRYPTION_KEY": NEW_KEY.get_secret_value()}
    assert "not the site's old key" in rdlrr("reencrypt", stdin=new_key(), **env).output
    assert "44 characters" in rdlrr("reencrypt", stdin="", **env).output
    assert "has the new key" in rdlrr("reencrypt", stdin=KEY.get_secret_value(), **env).output
    assert "already has" in rdlrr("reencrypt", stdin=KEY.get_secret_value(), **env).output

    with pytest.raises(Problem, match="is not its key"):
        start(encryption_key=KEY)
    assert is_whole(start(encryption_key=NEW_KEY))
    assert bytes.fromhex(cipher(KEY).key_id) not in database_files(url)


@pytest.mark.parametrize("old", [None, KEY], ids=["plain", "encrypted"])
def test_a_replica_that_missed_the_change_stores_nothing(old, start, filled, settings, people, is_whole):
    stale, _ = filled(encryption_key=old)
    with closing(open_database(settings.database, cipher(NEW_KEY))) as database:
        change_key(database, cipher(KEY))
    for answer in (
        stale.admin.post("/doors", json={"name": "Back", "challenge": False, "lock": LOCK}),
        stale.admin.enroll("bob", people[1][:2]),
        stale.admin.identify(people[0][0]),
    ):
        assert refusal(answer) == (503, "encryption_key_changed")
    assert stale.admin.get("/readyz").status_code == 503
    fresh = start(encryption_key=NEW_KEY)
    assert is_whole(fresh)
    assert len(fresh.admin.get("/doors").json()["items"]) == 1


def test_a_column_that_an_upgrade_makes_encrypted_is_found(start, filled, settings, on_disk, is_whole):
    server, traces = filled(encryption_key=KEY)
    with server.site.database.write() as connection:
        connection.execute(update(tables.encryption).values(covers=["photos.face"]))
        connection.exec_driver_sql(f"UPDATE doors SET lock = '{json.dumps(LOCK)}'")
    server.stop()
    assert is_whole(start(encryption_key=KEY))
    assert on_disk(traces) == []


@on_sqlite_only
def test_a_damaged_template_is_mended_under_a_key_too(start, filled, is_whole):
    server, _ = filled(encryption_key=KEY)
    with server.site.database.write() as connection:
        connection.exec_driver_sql("UPDATE photos SET template = substr(template, 1, length(template) - 1)")
    server.stop()
    server = start(encryption_key=KEY)
    assert is_whole(server)
    eventually(
        lambda: not any(shard.is_damaged for shard in server.site.gallery.live.latest().shards.values())
    )


@pytest.mark.parametrize("key", [None, NEW_KEY], ids=["plain", "another key"])
def test_a_backup_needs_only_its_passphrase(key, start, filled, settings, back_up, tmp_path, is_whole):
    server, traces = filled(encryption_key=KEY)
    elsewhere = {"database_url": SecretStr(f"sqlite:///{tmp_path}/new"), "encryption_key": key}
    target = settings.model_copy(update=elsewhere)
    with (
        closing(open_database(target.database, target.cipher)) as database,
        open_archive(io.BytesIO(back_up(server)), PASSPHRASE) as archive,
    ):
        restore(database, archive)
    assert is_whole(start(**elsewhere))
    files = database_files(f"sqlite:///{tmp_path}/new")
    assert any(trace in files for trace in traces) == (key is None)


@on_sqlite_only
def test_identifying_decrypts_no_face_or_template(filled, people, monkeypatch):
    server, _ = filled(encryption_key=KEY)
    server.admin.settled()
    for work in ("encrypt", "decrypt"):
        monkeypatch.delattr(Keyed, work)
        monkeypatch.delattr(Cipher, work)
    assert server.admin.identify(people[0][0]).json()["subject"] == "ada"

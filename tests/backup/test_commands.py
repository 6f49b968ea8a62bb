"""`rdlrr backup`, `restore` and `secrets`, as a user runs them."""

import io
import stat

import pytest

from app.store.cipher import read_key
from tests.backup.conftest import PASSPHRASE
from tests.support.command_line import run_rdlrr
from tests.support.server import on_sqlite_only


@on_sqlite_only
def test_only_the_passphrase_opens_an_archive(url, admin, ada, tmp_path):
    archive, new_site = tmp_path / "site.rdlrr", tmp_path / "new"
    saved = run_rdlrr("backup", archive, RDLRR_DATABASE_URL=url, RDLRR_BACKUP_PASSPHRASE=PASSPHRASE)
    assert (saved.returncode, saved.stderr) == (0, "Saved 1 person with 3 photos.\n")
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert b"Lovelace" not in archive.read_bytes()
    assert admin.get("/audit").json()["items"][0]["action"] == "backup"

    refused = run_rdlrr("restore", archive, RDLRR_DATA_DIR=new_site, RDLRR_BACKUP_PASSPHRASE="another")
    assert refused.returncode == 1
    assert "passphrase is wrong" in refused.stderr
    assert not new_site.exists()

    (tmp_path / "passphrase").write_text(f"{PASSPHRASE}\r\n", "utf-8-sig")
    done = run_rdlrr(
        "restore", archive, "--passphrase-file", tmp_path / "passphrase", RDLRR_DATA_DIR=new_site
    )
    assert done.returncode == 0
    assert "Restored 1 person with 3 photos." in done.stdout
    assert "can't be known" in done.stdout


@on_sqlite_only
def test_a_site_with_people_is_replaced_only_on_request(url, admin, ada, people, rdlrr):
    archive = rdlrr("backup", "-", RDLRR_DATABASE_URL=url).stdout_bytes
    admin.enroll("bob", people[1][:2], force=True)
    refused = rdlrr("restore", "-", stdin=io.BytesIO(archive), RDLRR_DATABASE_URL=url)
    assert (refused.exit_code, admin.get("/model").json()["subjects"]) == (2, 2)
    done = rdlrr("restore", "-", "--yes", stdin=io.BytesIO(archive), RDLRR_DATABASE_URL=url)
    assert done.stdout == "Restored 1 person with 3 photos.\nPeople who must be enrolled again: 1\n"


@on_sqlite_only
def test_a_backup_that_is_refused_touches_no_file(url, server, rdlrr, tmp_path):
    (tmp_path / "notes").write_text("mine")
    site = {"RDLRR_DATABASE_URL": url}
    for name, env, advice in (
        ("new", {}, "No server has used this database"),
        ("new", site | {"RDLRR_BACKUP_PASSPHRASE": ""}, "--passphrase-file"),
        ("new", site | {"RDLRR_BACKUP_PASSPHRASE": "short"}, "at least 12"),
        ("notes", site, "not an archive"),
    ):
        result = rdlrr("backup", name, **env)
        assert result.exit_code
        assert advice in result.stderr
    assert [path.name for path in tmp_path.iterdir() if "sqlite3" not in path.name] == ["notes"]
    assert (tmp_path / "notes").read_text() == "mine"


def test_secrets_are_private_new_each_time_and_never_overwritten(rdlrr, tmp_path):
    file = tmp_path / ".env"
    output = rdlrr("secrets", "Doors.example.org").output
    first = dict(line.split("=", 1) for line in file.read_text().splitlines()[1:])
    assert first.pop("RDLRR_HOST") == "doors.example.org"
    assert read_key(first["RDLRR_ENCRYPTION_KEY"]) != read_key(rdlrr("secrets", "--encryption-key").output)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert rdlrr("secrets").exit_code == 2
    assert all(secret in file.read_text() and secret not in output for secret in first.values())
    file.unlink()
    assert rdlrr("secrets", "192.0.2.10").exit_code == 0
    assert not any(secret in file.read_text() for secret in first.values())


@pytest.mark.parametrize("host", ["https://doors", "doors:8443", "a\nB=c", "${HOME}", "192.0.2.300", ""])
def test_a_host_that_is_none_is_refused(host, rdlrr, tmp_path):
    assert rdlrr("secrets", host).exit_code == 2
    assert not (tmp_path / ".env").exists()

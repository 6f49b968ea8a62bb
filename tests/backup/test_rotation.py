"""`rdlrr backup FOLDER`, with --keep and --every."""

import pytest

from app.commands import backup
from tests.support.server import on_sqlite_only


def numbers(folder):
    return sorted(int(path.name[:6]) for path in folder.glob("0*.rdlrr"))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "backups").mkdir()
    return folder


@on_sqlite_only
def test_the_newest_are_kept_whatever_their_dates_and_other_files_too(url, admin, rdlrr, folder):
    for name in ("000007_2999-01-01_0000.rdlrr", "000008_1970-01-01_0000.rdlrr", "mine.rdlrr"):
        (folder / name).touch()
    assert "rdlrr_backup_age_seconds +Inf" in admin.get("/metrics").text
    assert rdlrr("backup", "backups", "--keep", "2", RDLRR_DATABASE_URL=url).exit_code == 0
    assert (numbers(folder), (folder / "mine.rdlrr").exists()) == ([8, 9], True)
    assert "rdlrr_backup_age_seconds +Inf" not in admin.get("/metrics").text
    assert rdlrr("restore", str(next(folder.glob("000009*")))).exit_code == 0


def test_a_backup_that_fails_deletes_none(rdlrr, folder):
    for number in (1, 2):
        (folder / f"00000{number}_2030-01-01_0000.rdlrr").touch()
    assert rdlrr("backup", "backups", "--keep", "1").exit_code == 1
    assert numbers(folder) == [1, 2]
    assert "need a folder" in rdlrr("backup", "misspelt", "--keep", "1").stderr


@on_sqlite_only
def test_a_schedule_outlives_a_failure_and_a_restart_brings_nothing_forward(
    url, server, rdlrr, folder, monkeypatch
):
    def sleep(seconds):
        if seconds > 23 * 3600:
            raise KeyboardInterrupt

    def fail_once(*_):
        monkeypatch.setattr(backup, "write_archive", write_archive)
        raise OSError("No space left on device")

    write_archive = backup.write_archive
    monkeypatch.setattr(backup, "write_archive", fail_once)
    monkeypatch.setattr(backup, "sleep", sleep)
    monkeypatch.setattr(backup.signal, "signal", lambda *_: None)
    first, second = (rdlrr("backup", "backups", "--every", "24", RDLRR_DATABASE_URL=url) for _ in range(2))
    assert "tried again: No space" in first.stderr
    assert "Saved" not in second.stderr
    assert (numbers(folder), len(list(folder.iterdir()))) == ([1], 1)

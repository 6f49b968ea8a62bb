import io
from contextlib import closing

import pyrage
import pytest
from click.testing import CliRunner

from app.backup import open_archive, restore, write_archive
from app.cli import main
from app.settings import Settings
from app.store.setup import open_database
from tests.server.conftest import ada, admin, kind, people, server, set_clock, settings, start, url  # noqa: F401

PASSPHRASE = "sixteen lettërs!"


@pytest.fixture
def quick_passphrases(monkeypatch):
    """age stretches a passphrase for a second, on purpose. test_commands.py goes through that."""
    monkeypatch.setattr(pyrage.passphrase, "encrypt", lambda key, _: key)
    monkeypatch.setattr(pyrage.passphrase, "decrypt", lambda key, _: key)


@pytest.fixture
def rdlrr(tmp_path, monkeypatch, quick_passphrases):
    monkeypatch.chdir(tmp_path)
    for command in ("backup", "restore"):
        monkeypatch.setattr(f"app.commands.{command}.configure_logs", lambda level: None)

    def rdlrr(*arguments, stdin=None, **env):
        env = {"RDLRR_BACKUP_PASSPHRASE": PASSPHRASE, "RDLRR_DATA_DIR": "data"} | env
        return CliRunner().invoke(main, arguments, stdin, env, catch_exceptions=False)

    return rdlrr


@pytest.fixture
def back_up(quick_passphrases):
    def back_up(running):
        file = io.BytesIO()
        write_archive(running.site.database, file, PASSPHRASE)
        return file.getvalue()

    return back_up


@pytest.fixture
def restore_to(quick_passphrases):
    def restore_to(address, archive):
        with (
            closing(open_database(Settings(database_url=address).database)) as database,
            open_archive(io.BytesIO(archive), PASSPHRASE) as opened,
        ):
            return restore(database, opened)

    return restore_to

"""`rdlrr retention` and `rdlrr subjects export`."""

import stat
import zipfile

import pytest

from tests.server.conftest import ADMIN_KEY
from tests.support.server import on_sqlite_only

pytestmark = on_sqlite_only


@pytest.fixture
def run(rdlrr, server):
    return lambda line: rdlrr(*line.split(), RDLRR_URL=server.url, RDLRR_KEY=ADMIN_KEY)


def test_rules_are_set_shown_and_turned_off(run, ada):
    run("subjects withdraw-consent ada")
    assert "Faces are still held of 1 person" in run("retention").output
    shown = run("retention set --no-consent 7 --unseen 365").output
    assert "withdraws consent: faces are erased in 7 days" in shown
    assert "ada      Ada Lovelace  no_consent" in shown
    assert "Ada Lovelace  unseen" in run("retention set --no-consent never").output
    assert [run(f"retention set --expired {days}").exit_code for days in ("0", "30d", "1.5")] == [2] * 3


def test_an_export_is_private(run, ada, tmp_path):
    assert run("subjects export ADA ada.zip").exit_code == 0
    assert stat.S_IMODE((tmp_path / "ada.zip").stat().st_mode) == 0o600
    with zipfile.ZipFile(tmp_path / "ada.zip") as archive:
        assert "faces/3.png" in archive.namelist()

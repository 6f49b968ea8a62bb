"""`rdlrr evaluate`, from the command line to the page."""

import json
import re
import shutil

from tests.support.command_line import run_rdlrr

MARKUP = "<i onclick=x>ada"


def test_a_folder_is_measured_away_from_the_live_gallery(orl, model_dir, tmp_path):
    complete = [photos for photos in orl.values() if len(photos) == 10]
    for number, photos in enumerate(complete[:4]):
        (folder := tmp_path / "site" / f"{MARKUP} {number}").mkdir(parents=True)
        for photo in photos[:5]:
            shutil.copy(photo, folder)
        (folder / "broken.jpg").write_text("no photo")
    (live := tmp_path / "live").mkdir()
    report = tmp_path / "report.html"

    done = run_rdlrr(
        *("evaluate", tmp_path / "site", "--output", report, "--json"),
        RDLRR_MODEL_DIR=model_dir,
        RDLRR_DATA_DIR=live,
        RDLRR_DATABASE_URL=f"sqlite:///{live}/live.sqlite3",
        rdlrr_database_url=f"sqlite:///{live}/lower.sqlite3",
    )

    assert done.returncode == 0, done.stderr
    assert list(live.iterdir()) == []
    summary = json.loads(done.stdout)
    assert (summary["strangers_admitted"]["count"], summary["strangers_admitted"]["total"]) == (0, 6)
    assert summary["admitted"]["total"] == 9
    assert summary["admitted"]["count"] >= 3

    page = report.read_text(encoding="utf-8")
    assert report.stat().st_mode & 0o777 == 0o600
    assert MARKUP not in page
    assert "&lt;i onclick=x&gt;ada" in page
    assert "<polyline" in page
    assert set(re.findall(r'(?:src|href)="(\w*:?)', page)) == {"data:"}

"""Retention, and a person's own data."""

import zipfile

from tests.web.browsing import expect, press, says


def test_an_expired_person_is_warned_of_and_a_rule_puts_them_next(console, admin, ada):
    admin.patch(f"/subjects/{ada}", json={"expires_at": "2020-01-01T00:00:00Z"})
    console.reload()
    says(console, "Faces are still held of 1 person")
    press(console, "See retention")
    says(console, "No rule reaches anybody")

    console.get_by_label("Days after their access expires").fill("30")
    press(console, "Save")

    expect(console.locator("section", has_text="Who is next").get_by_role("link")).to_have_text("Ada Byron")
    assert admin.get("/retention").json().items() >= {"expired_days": 30, "unseen_days": None}.items()
    console.get_by_label("Days after their access expires").fill("")
    press(console, "Save")
    says(console, "No rule reaches anybody")


def test_a_persons_data_is_exported_and_their_events_say_who_looked(console, ada):
    console.goto(f"/console#/person/{ada}")
    with console.expect_download() as download:
        press(console, "Export their data")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert "Ada Byron" in archive.read("index.html").decode()
    press(console, "Their events")
    says(console, "Data exported")
    says(console, "Photo viewed")

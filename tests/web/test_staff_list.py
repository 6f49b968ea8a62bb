"""The import page, and changing many people at once."""

import shutil

from tests.support.workbooks import workbook
from tests.web.browsing import MARKUP, confirm, expect, press, says

HEADER = ["Employee No", "Badge No", "Name", "Shift", "Status"]
ADA, BOB = [(7, "000"), 41, "Ada Byron", "Nights", "Active"], [(8, "000"), 42, MARKUP, "Days", "On site"]


def people(admin, *fields):
    return [tuple(person[name] for name in fields) for person in admin.get("/subjects").json()["items"]]


def test_a_workbook_is_explained_previewed_imported_and_synced(console, admin, photos, tmp_path):
    def choose_list(name, *rows):
        (tmp_path / name).write_bytes(workbook(HEADER, *rows))
        console.get_by_label("The list", exact=True).set_input_files(tmp_path / name)

    (folder := tmp_path / "photos" / "008").mkdir(parents=True)
    shutil.copy(photos.ada[0], folder.parent / f"007{photos.ada[0].suffix}")
    shutil.copy(photos.bob[0], folder)
    console.goto("/console#/people")
    press(console, "Import a list")
    console.get_by_label("The folder of photos").set_input_files(folder.parent)
    choose_list("week-1.xlsx", ADA, BOB)
    console.get_by_label("Shift").select_option("Groups")
    press(console, "Continue")
    console.get_by_label("“On site” means").select_option("Active")
    press(console, "Continue")
    expect(console.get_by_label("To be enrolled").get_by_role("listitem")).to_have_count(2)
    assert people(admin) == []
    press(console, "Import")
    says(console, "2 enrolled, 0 updated, 0 suspended.")
    assert people(admin, "subject", "badges", "groups") == [
        ("007", ["41"], ["Nights"]),
        ("008", ["42"], ["Days"]),
    ]

    press(console, "Import another")
    expect(console.get_by_text("The list was imported")).to_be_hidden()
    console.get_by_label("Suspend people who").check()
    console.get_by_label("The folder of photos").set_input_files(folder.parent)
    choose_list("week-2.xlsx", ADA)
    expect(console.get_by_label("No longer on the list, and")).to_contain_text(MARKUP)
    press(console, "Import")
    confirm(console, "Suspend and import")
    says(console, "0 enrolled, 0 updated, 1 suspended.")
    assert people(admin, "suspended") == [(False,), (True,)]


def test_many_people_are_regrouped_suspended_and_erased(console, admin, ada, photos):
    admin.enroll("bob", [photos.bob[0].read_bytes()], groups=["Days"])
    console.goto("/console#/people")
    console.get_by_label("Select Ada Byron").check()
    press(console, "Change groups")
    console.get_by_label("Put them in").select_option("Days")
    confirm(console, "Change groups")
    says(console, "Regrouped 1 person.")

    for action, submit, done in (("Suspend", "Suspend", "Suspended"), ("Erase", "Erase for good", "Erased")):
        console.get_by_label("Select bob").check()
        press(console, "Select all")
        says(console, "2 selected")
        press(console, action)
        if action == "Erase":
            assert people(admin, "groups", "suspended") == [(["Days"], True)] * 2
            console.get_by_label("Type 2 to go on").fill("2")
        confirm(console, submit)
        says(console, f"{done} 2 people.")
    says(console, "Nobody is enrolled yet")

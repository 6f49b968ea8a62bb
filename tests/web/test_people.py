"""No slip in the console lets somebody back in, mixes two people up, or loses what was typed."""

from tests.web.browsing import choose, confirm, expect, press, says


def start_enrolling(console, photo, name, label=""):
    console.goto("/console#/enrol")
    choose(console, photo)
    console.get_by_label("Name").fill(name)
    console.get_by_label("ID", exact=True).fill(label)


def test_a_double_click_acts_once_and_unsaved_details_stay(console, admin, ada):
    console.goto(f"/console#/person/{ada}")
    console.get_by_label("Badges").fill("7")
    press(console, "Suspend")
    console.get_by_role("button", name="Resume").hover()
    console.mouse.down(click_count=2)
    console.mouse.up(click_count=2)
    expect(console.get_by_role("dialog")).to_have_count(0)
    press(console, "Delete photo 1")
    confirm(console, "Delete")
    says(console, "2 photos")
    press(console, "Withdraw consent")
    confirm(console, "Record it")
    says(console, "No consent")
    press(console, "Save")
    says(console, "Saved. No door admits them")
    person = admin.get(f"/subjects/{ada}").json()
    assert (person["suspended"], person["barred"], person["badges"]) == (True, "no_consent", ["7"])


def test_an_open_page_does_not_bring_back_an_erased_person(console, admin, ada, photos):
    console.goto(f"/console#/enrol/{ada}")
    choose(console, photos.ada[3])
    admin.delete(f"/subjects/{ada}")
    press(console, "Add photos")
    says(console, "They may have been erased")
    assert admin.get("/subjects").json()["items"] == []


def test_a_taken_id_merges_nobody_and_changes_no_details(console, admin, ada, photos):
    admin.enroll("bob", [photo.read_bytes() for photo in photos.bob[:3]]).raise_for_status()
    start_enrolling(console, photos.bob[3], "His twin")
    press(console, "Enrol")
    says(console, "already enrolled as bob")
    console.get_by_label("ID", exact=True).fill("1815")
    press(console, "Enrol anyway")
    confirm(console, "Force it")
    confirm(console, "Add to them")
    says(console, "does not look like Ada Byron")
    expect(console.get_by_role("button", name="anyway")).to_have_count(0)

    console.locator(".tray .remove").click()
    choose(console, photos.ada[3])
    press(console, "Enrol")
    confirm(console, "Add to them")
    says(console, "Ada Byron is enrolled")
    person = admin.get(f"/subjects/{ada}").json()
    assert (person["display_name"], person["images"]) == ("Ada Byron", 4)


def test_a_past_expiry_is_pointed_out_though_it_is_folded_away(console, admin, photos):
    start_enrolling(console, photos.ada[0], "Ada")
    fold, expiry = console.locator("summary", has_text="Groups"), console.get_by_label("Access ends")
    fold.click()
    expiry.fill("2020-01-01T00:00")
    fold.click()
    press(console, "Enrol")
    expect(expiry).to_be_focused()
    assert admin.get("/subjects").json()["items"] == []
    expiry.fill("")
    console.get_by_label("Access starts").fill("2090-01-31T08:00")
    press(console, "Enrol")
    says(console, "Their access starts on 31 Jan 2090")


def test_signing_out_reaches_every_tab(console, server):
    open_tab, tab_elsewhere = console.context.new_page(), console.context.new_page()
    for tab in (open_tab, tab_elsewhere):
        tab.goto(f"/console#key={server.key}")
        says(tab, "Nobody is enrolled yet")
    tab_elsewhere.goto("/healthz")
    press(console, "Sign out")
    says(open_tab, "Sign in to rdlrr")
    tab_elsewhere.go_back()
    says(tab_elsewhere, "Sign in to rdlrr")
    open_tab.goto(f"/console#key={server.key}")
    says(open_tab, "Nobody is enrolled yet")

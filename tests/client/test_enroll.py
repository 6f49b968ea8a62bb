"""`rdlrr enroll`, against a real server."""

import shutil

import pytest

from kiosk.enrolment import BATCH_PHOTOS
from kiosk.terminal import local_time
from tests.support.command_line import run_rdlrr
from tests.support.workbooks import workbook


def changes(admin):
    return admin.model()["version"], next(admin.audit())["id"], list(admin.subjects())


def test_a_folder_with_litter_and_a_bad_photo(rdlrr, admin, people):
    for name in (".DS_Store", "ada/._1.pgm", "ada/Thumbs.db", "ada/notes.txt", "bo/broken.jpg"):
        (people / name).write_text("no photo")
    output = rdlrr("enroll", people, "--wait")
    assert "Refused bo, broken.jpg" in output
    assert "6 photos added, 0 already there, 1 refusal." in output
    assert admin.model()["state"] == "ready"

    before = changes(admin)
    assert "0 new, 0 updated, 2 unchanged" in rdlrr("enroll", people)
    assert changes(admin) == before


def test_a_refused_batch_does_not_stop_the_next(rdlrr, people):
    for number in range(BATCH_PHOTOS):
        (people / "ada" / f"0-broken-{number}.jpg").write_text("no photo")
    assert f"6 photos added, 0 already there, {BATCH_PHOTOS} refusals." in rdlrr("enroll", people)


def test_a_face_under_a_second_name_needs_force(rdlrr, people):
    rdlrr("enroll", people)
    shutil.copytree(people / "ada", people / "ada again")
    output = rdlrr("enroll", people, exit_code=1)
    assert "(already_enrolled)" in output
    assert "Not enrolled: ada again" in output
    assert "1 new" in rdlrr("enroll", people, "--force")


def test_names_may_be_in_any_script_and_suffixes_may_lie(rdlrr, admin, people):
    folder = (people / "ada").rename(people / "Zoë 李")
    min(folder.iterdir()).rename(folder / "写真 «1».JPG")
    assert "6 photos added" in rdlrr("enroll", people)
    assert "Zoë 李" in {person["subject"] for person in admin.subjects()}
    assert "Zoë 李" in rdlrr("identify", folder / "写真 «1».JPG")


def test_a_bad_key_stops_at_once(rdlrr, people):
    assert rdlrr("enroll", people, key="wrong", exit_code=1) == ""


def test_a_staff_list_is_previewed_imported_repeated_and_updated(rdlrr, admin, faces, tmp_path):
    shutil.copy(faces["ada"][0], tmp_path / "007.pgm")
    shutil.copy(faces["bo"][0], tmp_path / "bo.pgm")
    staff = tmp_path / "staff.csv"
    rows = "ID;Name;Photo;Expiry;Groups\n007;Zoë Müller;;31.12.2090;Staff, lab\n008;Bo;bo.pgm;;\n"
    staff.write_text(rows, encoding="utf-16")

    assert local_time("2090-12-31T23:59:59Z") in rdlrr("enroll", "--csv", staff, "--preview")
    assert list(admin.subjects()) == []

    rdlrr("enroll", "--csv", staff, "--wait")
    (zoe,) = admin.subjects("007")
    assert (zoe["subject"], zoe["display_name"], len(zoe["groups"])) == ("007", "Zoë Müller", 2)

    before = changes(admin)
    assert "2 unchanged" in rdlrr("enroll", "--csv", staff)
    assert changes(admin) == before

    (tmp_path / "007.pgm").unlink()
    staff.write_text(rows.replace("31.12.2090", "15.06.2020"), encoding="utf-8")
    assert f" -> {local_time('2020-06-15T23:59:59Z')}" in rdlrr("enroll", "--csv", staff, "--preview")
    assert "0 new, 1 updated, 1 unchanged" in rdlrr("enroll", "--csv", staff)
    assert admin.subject(zoe["subject_id"])["expires_at"].startswith("2020-06")


def test_a_list_shuts_people_out_and_a_stale_one_lets_nobody_back(rdlrr, admin, people):
    def load(*rows, **options):
        (people / "staff.csv").write_text(
            "\n".join(["ID,Biometric consent,Status,Contract end,Notes", *rows])
        )
        return rdlrr(
            "enroll", "--csv", people / "staff.csv", "--ignore", "notes", "--means", "blank=no", **options
        )

    def barred():
        return [person["barred"] for person in admin.subjects()]

    rdlrr("enroll", people)
    output = load("ada,Opted out,Active,2090-01-31,x", "bo,yes,Left,,", "cy,,Active,,")
    assert "ada: They have not consented, so" in output
    assert "Skipped cy: They have not consented." in output
    ada = next(admin.subjects())
    assert (ada["consent"], ada["expires_at"][:4]) == ("Opted out", "2090")
    assert barred() == ["no_consent", "suspended"]

    load("ada,yes,Active,,", "bo,yes,Active,,")
    assert barred() == ["no_consent", "suspended"]

    rdlrr("subjects", "set", "ada", "--consent", "signed 2026-03-02")
    assert barred()[0] is None
    desk = admin.create_key("desk", "enroller")["key"]
    assert "Only an admin may put off" in load("ada,no,Active,2099-01-31,", key=desk, exit_code=1)
    assert barred()[0] == "no_consent"


def test_a_start_and_a_withdrawal_by_command(rdlrr, people):
    rdlrr("enroll", people)
    assert "not_started" in rdlrr("subjects", "set", "ada", "--starts", "2090-01-31")
    assert "not_started" not in rdlrr("subjects", "set", "ada", "--starts", "now")
    assert "no_consent" in rdlrr("subjects", "withdraw-consent", "ada")
    assert "unknown" in rdlrr("identify", min((people / "ada").iterdir()))


def test_the_weekly_workbook(rdlrr, admin, faces, tmp_path):
    def load(*rows, more=(), **options):
        (tmp_path / "staff.xlsx").write_bytes(workbook(["Employee No", "Badge No", "Name", "Shift"], *rows))
        return rdlrr(
            "enroll", "--csv", tmp_path / "staff.xlsx", "--column", "Shift=group", "--sync", *more, **options
        )

    def suspended():
        return [person["subject"] for person in admin.subjects() if person["suspended"]]

    ada, bo, cy = ([(number, "0000"), 880 + number, name, "Nights"] for number, name in enumerate(faces, 41))
    (tmp_path / "0041").mkdir()
    for photo, name in zip([*faces["ada"][:2], faces["bo"][0]], ["0041/1", "0041/2", "0042"], strict=True):
        shutil.copy(photo, tmp_path / f"{name}.pgm")
    assert "Skipped cy (0043): The photo folder has no photo called 0043." in load(ada, bo, cy, exit_code=1)
    shutil.copy(faces["cy"][0], tmp_path / "0043.pgm")
    assert "1 photo added, 0 already there" in load(ada, bo, cy)
    first, second, _ = admin.subjects()
    assert (first["subject"], first["badges"], first["groups"], first["images"]) == (
        "0041",
        ["921"],
        ["Nights"],
        2,
    )

    load(ada, more=["--yes"], exit_code=1)
    assert "0043     cy" in load(ada, bo, input="n\n", exit_code=1)
    assert suspended() == []
    assert "Suspended 1 person" in load(ada, bo, input="y\n")
    assert suspended() == ["0043"]

    admin.erase_photo(first["subject_id"], admin.subject(first["subject_id"])["photos"][0]["id"])
    admin.erase_subject(second["subject_id"])
    assert "Add --bring-back '0042'." in load(ada, bo)
    assert [person["images"] for person in admin.subjects()] == [1, 1]
    assert "1 new" in load(ada, bo, more=["--bring-back", "0042"])


def test_a_fault_in_a_list_names_the_option_that_mends_it(server, tmp_path):
    (tmp_path / "staff.csv").write_text("id,Austritt\nx,2020-01-01")
    done = run_rdlrr("enroll", "--csv", tmp_path / "staff.csv", RDLRR_URL=server.url, RDLRR_KEY=server.key)
    assert done.returncode == 2
    assert "--column 'Austritt=expiry', or leave it out with --ignore 'Austritt'" in done.stderr


@pytest.mark.parametrize("name", ["../private.pgm", "..\\private.pgm", "{outside}", "link.pgm"])
def test_photos_outside_the_folder_are_never_read(rdlrr, faces, tmp_path, name):
    outside = shutil.copy(faces["ada"][0], tmp_path / "private.pgm")
    (folder := tmp_path / "photos").mkdir()
    (folder / "link.pgm").symlink_to(outside)
    (folder / "staff.csv").write_text(f"id,photo\nx,{name.format(outside=outside)}")
    assert "There is no photo called" in rdlrr("enroll", "--csv", folder / "staff.csv", exit_code=1)


def test_many_people_are_changed_by_one_command(rdlrr, admin, people):
    def each(field):
        return [person[field] for person in admin.subjects()]

    rdlrr("enroll", people)
    assert "Regrouped 2 people." in rdlrr("subjects", "regroup", "ada", "bo", "--add", "Early,Lab")
    rdlrr("subjects", "regroup", "--group", "early", "--add", "Late", "--remove", "Early", "--yes")
    rdlrr("subjects", "regroup", "ada", "--remove", "Labb", exit_code=2)
    assert each("groups") == [["Lab", "Late"]] * 2
    rdlrr("subjects", "suspend", "ada", "nobody", exit_code=2)
    rdlrr("subjects", "suspend", "--group", "Lab", input="n\n", exit_code=1)
    rdlrr("subjects", "erase", "--group", "", "--yes", exit_code=2)
    assert each("suspended") == [False, False]
    rdlrr("subjects", "suspend", "--group", "Lab", input="y\n")
    rdlrr("subjects", "resume", "bo")
    assert each("suspended") == [True, False]
    assert "Erased 2 people and 6 photos." in rdlrr("subjects", "erase", "ada", "bo", "--yes")
    assert each("subject") == []

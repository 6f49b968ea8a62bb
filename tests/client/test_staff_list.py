import re
from datetime import datetime

import pytest

from kiosk import BadInput
from kiosk.dates import parse_expiry
from kiosk.staff_columns import IGNORED
from kiosk.staff_list import read_staff_list

CLEAN = """\
subject,display name,photo,expiry,consent
007,Zoë Müller,zoe.jpg,2030-12-31,yes
008,Bo Li,bo.jpg,,yes
"""


def end_of(day):
    return datetime.fromisoformat(f"{day} 23:59:59").astimezone().isoformat()


@pytest.fixture
def read(tmp_path):
    (tmp_path / "photos").mkdir()

    def read(content, **options):
        path = tmp_path / "staff.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_staff_list(path, tmp_path / "photos", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", ";").replace("2030-12-31", "31.12.2030"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,,,,,\n\n"),
        CLEAN.replace("007", '"=""007"""'),
        CLEAN.replace("2030-12-31", "12/31/2030 0:00"),
        CLEAN.replace("2030-12-31", "31-Dec-30"),
        "sep=;\r\n" + CLEAN.replace(",", ";"),
        "Staff, as of May\n\n" + CLEAN,
        CLEAN + CLEAN,
        CLEAN.replace(
            "subject,display name,photo,expiry", "Employee No.,Full_Name,Photo File,Valid until (UK)"
        ),
    ],
)
def test_however_it_was_saved_it_reads_the_same(read, content):
    people = [
        (one.subject, [photo.name for photo in one.photos], one.details) for one in read(content).people
    ]
    assert people == [
        (
            "007",
            ["zoe.jpg"],
            {"display_name": "Zoë Müller", "consent": "yes", "expires_at": end_of("2030-12-31")},
        ),
        ("008", ["bo.jpg"], {"display_name": "Bo Li", "consent": "yes"}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "row 2: the text is not utf-8.*--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (b"PK\x03\x04...", "is a workbook"),
        (CLEAN.replace("2030-12-31", "01/02/2030"), "row 2.*day first or month first.*--date-order"),
        (CLEAN.replace("2030-12-31", "27/12/31"), "row 2.*--date-order"),
        (CLEAN.replace("2030-12-31", "47848"), "row 2.*'47848' is not a date"),
        (CLEAN.replace("2030-12-31", "2030-02-30"), "row 2.*is not a date"),
        (CLEAN.replace("008", "1.23457E+11"), "row 3: the spreadsheet turned the subject"),
        (CLEAN.replace("008", ""), "row 3: the subject is empty"),
        (CLEAN.replace("008", "007"), "row 3: an earlier row gives '007' another display name"),
        (CLEAN.replace("Bo Li", "Li, Bo"), "row 3: it has more cells"),
        (CLEAN.replace("Zoë", '"Zoë'), "row 2: a quotation mark"),
        (CLEAN.replace("consent", "ID"), "both 'subject' and 'ID'"),
        (CLEAN.replace("subject", "who"), "no header row that names 'subject'"),
        ("subject\n", "no rows"),
        pytest.param("," * 20_000, "row 1: it has more than 16,384 cells", id="wide"),
        pytest.param(b"x" * (16 * 2**20 + 1), "larger than 16 MiB", id="huge"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_a_named_encoding_is_used(read):
    assert read(CLEAN.encode("cp1252"), encoding="cp1252").people[0].details["display_name"] == "Zoë Müller"


@pytest.mark.parametrize(
    ("other", "order", "day"),
    [("31/01/2030", None, "2030-02-01"), ("01/31/2030", None, "2030-01-02"), ("", "mdy", "2030-01-02")],
)
def test_the_column_or_the_user_settles_the_date_order(read, other, order, day):
    staff = read(f"id,expires\na,01/02/2030\nb,{other}", date_order=order)
    assert staff.people[0].details["expires_at"] == end_of(day)


def test_a_column_that_mixes_date_orders_is_refused(read):
    with pytest.raises(BadInput, match="row 4"):
        read("id,expires\na,31/01/2030\nb,01/31/2030\nc,01/02/2030")


def test_expiries_with_a_time_or_without_an_end():
    assert datetime.fromisoformat(parse_expiry("2030-06-01T12:00Z")) == datetime.fromisoformat(
        "2030-06-01T12:00Z"
    )
    assert parse_expiry("Never") is parse_expiry("9999-12-31") is parse_expiry("31.12.9999") is None


def objections(staff):
    return {person.subject: person.objection(None) for person in staff.people if person.objection(None)}


def test_the_shared_list_of_refusers_and_leavers(shared):
    def read(**meanings):
        return read_staff_list(shared / "data/cases/consent.csv", shared / "data/cases", meanings=meanings)

    with pytest.raises(BadInput, match=r"row 6: the consent is '#N/A'.*--means '#N/A=no'"):
        read()
    with pytest.raises(BadInput, match=r"row 7: the consent is blank.*--means 'blank=no'"):
        read(**{"#n/a": "no"})
    staff = read(**{"#n/a": "no", "blank": "no"})
    assert list(objections(staff)) == list("123456")
    assert [person.details for person in staff.people[6:]] == [
        {"consent": "yes", "expires_at": end_of("2020-06-30")},
        {"consent": "signed 2026-03-02"},
    ]


def test_the_server_reads_a_word_as_the_user_meant_it(read):
    meanings = {"avböjt": "no", "No objection": "yes", "Garden leave": "inactive"}
    rows = "id,consent,status\na,Avböjt,Active\nb,no objection,active\nc,yes,garden  leave\nd,yes,Terminated"
    with pytest.raises(BadInput, match=r"row 4: the status.*--means 'garden leave=inactive'"):
        read(rows, meanings=meanings | {"Garden leave": "yes"})
    staff = read(rows, meanings=meanings)
    assert [person.details["consent"] for person in staff.people[:2]] == ["no (Avböjt)", "yes"]
    assert objections(staff) == {"a": "has not consented", "c": "is not active", "d": "is not active"}


def test_the_strictest_of_several_cells_holds(read):
    staff = read(
        "id,Consent (Y/N),Consent date,Hire date,Start date,Contract end,Leaving date\n"
        "a,N,02/03/2026,1969-05-01,,never,\n"
        "b,Y,,01/02/2020,01/03/2030,31/12/2031,01/06/2030\n"
        "c,Y,,,,,\nc,N,,,,,"
    )
    assert list(objections(staff)) == ["a", "c"]
    assert staff.people[1].details == {
        "consent": "Y",
        "starts_at": datetime.fromisoformat("2030-03-01").astimezone().isoformat(),
        "expires_at": end_of("2030-06-01"),
    }


def test_another_column_does_not_stand_in_for_a_blank_consent(read):
    with pytest.raises(BadInput, match="the consent is blank"):
        read("id,Consent,Consent date\na,,2026-03-02")
    with pytest.raises(BadInput, match="both 'Consent' and 'Biometric consent'"):
        read("id,Consent,Biometric consent\na,yes,")
    assert read("id,Consent date\na,2026-03-02").people[0].details == {"consent": "2026-03-02"}


@pytest.mark.parametrize("title", ["Austritt", "Notes", "Consent (withdrawn)", "Marketing consent", ""])
def test_no_column_that_may_matter_is_passed_over_unasked(read, title):
    rows, name = f"id,E-mail,{title},Unused\na,a@example.org,2020-06-30,", title or "column 3"
    with pytest.raises(BadInput, match=re.escape(f"--ignore '{name}'")):
        read(rows)
    assert read(rows, columns={name.upper(): IGNORED}).ignored_titles == ["E-mail", name]
    assert read(rows, columns={name: "expiry"}).people[0].details == {"expires_at": end_of("2020-06-30")}


def test_photos_are_found_as_windows_would_find_them(read, tmp_path):
    for name in ("Ada.JPG", "ada-2.png", "007.jpeg"):
        (tmp_path / "photos" / name).write_text(name)
    staff = read("id,photo\nada,ada.jpg\nADA,ada-2\n007,")
    loaded = [[photo.load() for photo in person.photos] for person in staff.people]
    assert loaded == [[b"Ada.JPG", b"ada-2.png"], [b"007.jpeg"]]


@pytest.mark.parametrize("name", ["../private.jpg", "..\\private.jpg", "{outside}", "link.jpg"])
def test_photos_outside_the_folder_are_never_read(read, tmp_path, name):
    outside = tmp_path / "private.jpg"
    outside.write_text("private")
    (tmp_path / "photos" / "link.jpg").symlink_to(outside)
    (person,) = read(f"id,photo\nada,{name.format(outside=outside)}").people
    with pytest.raises(BadInput, match="outside the photo folder"):
        person.photos[0].load()

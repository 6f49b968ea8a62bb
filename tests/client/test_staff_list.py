from datetime import datetime

import pytest

from kiosk import BadInput
from kiosk.dates import parse_expiry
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


def test_nobody_is_enrolled_against_their_word(read):
    staff = read("id,consent,shoe size\na,No,9\nb,withdrawn 1 May,\nc,Nov 2029 form,\nd,FALSE,\ne,,")
    assert staff.without_consent == ["a", "b", "d"]
    assert [person.subject for person in staff.people] == ["c", "e"]
    assert staff.ignored_titles == ["shoe size"]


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

import re
from datetime import UTC, datetime
from typing import get_args
from zoneinfo import ZoneInfo

import pytest

from app.api.routes.staff_list import ListOptions
from app.staff.columns import COLUMNS
from app.staff.entries import CONSENT, STATUS
from app.staff.layout import IGNORED
from app.staff.photos import PhotoFolder
from kiosk import BadInput, answers, consent
from kiosk.answers import ListColumn, ListMeaning
from kiosk.dates import parse_expiry

CLEAN = """\
subject,display name,photo,expiry,consent
007,Zoë Müller,zoe.jpg,2030-12-31,yes
008,Bo Li,bo.jpg,,yes
"""


def end_of(day):
    return datetime.fromisoformat(f"{day} 23:59:59Z")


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
    people = [(one.subject, one.photos, one.details) for one in read(content)]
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
        (b"PK\x03\x04...", "is damaged"),
        (b"\xd0\xcf\x11\xe0...", "old .xls workbook, or has a password"),
        (CLEAN.replace("Bo Li", "o" * 201), "row 3: the display name can't be stored"),
        ("id,badge\na,1\nb,1", "row 3: an earlier row gives the badge 1 to 'a'"),
        ("id,badge\na,1.2E+11", "row 2: the spreadsheet turned the badges"),
        ('id,badge\na,"101,102"', "row 2: 101,102 could be one badge or several"),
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
        (CLEAN.replace("subject", "who"), "no header row that names 'subject'.*--column 'who=subject'"),
        ("subject\n", "no rows"),
        pytest.param("," * 20_000, "row 1: it has more than 16,384 cells", id="wide"),
        pytest.param("id\n" + "a\n" * 50_001, "more than 50,000 rows", id="long"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_a_named_encoding_is_used(read):
    assert read(CLEAN.encode("cp1252"), encoding="cp1252")[0].details["display_name"] == "Zoë Müller"


@pytest.mark.parametrize(
    ("other", "order", "day"),
    [("31/01/2030", None, "2030-02-01"), ("01/31/2030", None, "2030-01-02"), ("", "mdy", "2030-01-02")],
)
def test_the_column_or_the_user_settles_the_date_order(read, other, order, day):
    staff = read(f"id,expires\na,01/02/2030\nb,{other}", date_order=order)
    assert staff[0].details["expires_at"] == end_of(day)


def test_a_column_that_mixes_date_orders_is_refused(read):
    with pytest.raises(BadInput, match="row 4"):
        read("id,expires\na,31/01/2030\nb,01/31/2030\nc,01/02/2030")


def test_expiries_with_a_time_or_without_an_end():
    assert datetime.fromisoformat(parse_expiry("2030-06-01T12:00Z")) == datetime.fromisoformat(
        "2030-06-01T12:00Z"
    )
    assert parse_expiry("Never") is parse_expiry("9999-12-31") is parse_expiry("31.12.9999") is None


def objections(staff):
    barred = {one.subject: "has not consented" for one in staff if consent.bars(one.details.get("consent"))}
    return barred | {one.subject: "is not active" for one in staff if one.is_inactive}


def test_the_shared_list_of_refusers_and_leavers(read, shared):
    content = (shared / "data/cases/consent.csv").read_bytes()
    with pytest.raises(BadInput, match=r"row 6: the consent is '#N/A'.*--means '#N/A=no'"):
        read(content)
    with pytest.raises(BadInput, match=r"row 7: the consent is blank.*--means 'blank=no'"):
        read(content, meanings={"#n/a": "no"})
    staff = read(content, meanings={"#n/a": "no", "blank": "no"})
    assert list(objections(staff)) == list("123456")
    assert [person.details for person in staff[6:]] == [
        {"consent": "yes", "expires_at": end_of("2020-06-30")},
        {"consent": "signed 2026-03-02"},
    ]


def test_the_server_reads_a_word_as_the_user_meant_it(read):
    meanings = {"avböjt": "no", "No objection": "yes", "Garden leave": "inactive"}
    rows = "id,consent,status\na,Avböjt,Active\nb,no objection,active\nc,yes,garden  leave\nd,yes,Terminated"
    with pytest.raises(BadInput, match=r"row 4: the status.*--means 'garden leave=inactive'"):
        read(rows, meanings=meanings | {"Garden leave": "yes"})
    staff = read(rows, meanings=meanings)
    assert [person.details["consent"] for person in staff[:2]] == ["no (Avböjt)", "yes"]
    assert objections(staff) == {"a": "has not consented", "c": "is not active", "d": "is not active"}


def test_the_strictest_of_several_cells_holds(read):
    staff = read(
        "id,Consent (Y/N),Consent date,Hire date,Start date,Contract end,Leaving date\n"
        "a,N,02/03/2026,1969-05-01,,never,\n"
        "b,Y,,01/02/2020,01/03/2030,31/12/2031,01/06/2030\n"
        "c,Y,,,,,\nc,N,,,,,"
    )
    assert list(objections(staff)) == ["a", "c"]
    assert staff[1].details == {
        "consent": "Y",
        "starts_at": datetime(2030, 3, 1, tzinfo=UTC),
        "expires_at": end_of("2030-06-01"),
    }


def test_another_column_does_not_stand_in_for_a_blank_consent(read):
    with pytest.raises(BadInput, match="the consent is blank"):
        read("id,Consent,Consent date\na,,2026-03-02")
    with pytest.raises(BadInput, match="both 'Consent' and 'Biometric consent'"):
        read("id,Consent,Biometric consent\na,yes,")
    assert read("id,Consent date\na,2026-03-02")[0].details == {"consent": "2026-03-02"}


@pytest.mark.parametrize("title", ["Austritt", "Notes", "Consent (withdrawn)", "Marketing consent", ""])
def test_no_column_that_may_matter_is_passed_over_unasked(read, title):
    rows, name = f"id,E-mail,{title},Unused\na,a@example.org,2020-06-30,", title or "column 3"
    with pytest.raises(BadInput, match=re.escape(f"--ignore '{name}'")):
        read(rows)
    assert read(rows, columns={name.upper(): IGNORED})[0].details == {}
    assert read(rows, columns={name: "expiry"})[0].details == {"expires_at": end_of("2020-06-30")}


def test_a_day_ends_in_the_sites_time_zone(read):
    (ada,) = read("id,expiry\nada,2030-06-30", zone=ZoneInfo("Asia/Tokyo"))
    assert ada.details["expires_at"] == datetime(2030, 6, 30, 14, 59, 59, tzinfo=UTC)


def test_a_badge_is_the_label_only_where_there_is_no_other(read):
    ada, bo = read("Badge No,Employee No,Card No\n0042; 43,007,44.0\nn/a,008,0")
    assert (ada.subject, ada.details, bo.details) == ("007", {"badges": ["0042", "43", "44"]}, {})
    assert read("id,badge\nada,Lost")[0].details == {"badges": []}
    (ada,) = read("Badge No,Name\n0042,Ada")
    assert (ada.subject, ada.details) == ("0042", {"display_name": "Ada"})


def test_several_columns_feed_the_groups(read):
    columns = {"Nr": "subject", "Department": "groups", "Shift": "groups"}
    ada, bo = read("Nr,Department,Shift\n1,Paint,Night shift\n2,Office,", columns)
    assert (ada.details["groups"], bo.details["groups"]) == (["Paint", "Night shift"], ["Office"])


def test_callers_can_name_every_option_column_and_meaning():
    assert answers.ListOptions.__annotations__.keys() == ListOptions.model_fields.keys()
    assert set(get_args(ListColumn)) == {*COLUMNS, IGNORED}
    assert set(get_args(ListMeaning)) == {*CONSENT.answers, *STATUS.answers}


def test_photos_are_found_as_windows_would_find_them():
    folder = PhotoFolder(
        "C:\\HR", dict.fromkeys(["Ada.JPG", "ada.png", "007.jpeg", "007/side.jpg", "0070.jpg"], 1)
    )
    assert folder.find("ada.jpg") == folder.find("c:\\hr\\Ada.jpg") == folder.find(".\\Ada.JPG") == "Ada.JPG"
    assert folder.find("007\\Side") == "007/side.jpg"
    assert folder.named_after("007") == ["007.jpeg", "007/side.jpg"]
    with pytest.raises(BadInput, match=r"could be Ada\.JPG or ada\.png"):
        folder.find("ada")

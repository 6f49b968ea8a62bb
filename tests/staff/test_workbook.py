import struct
import tracemalloc
import zipfile
from datetime import date, datetime

import pytest

from app.staff.number_formats import shown
from kiosk import BadInput
from tests.support.workbooks import rewritten, workbook

PLAIN = workbook(["ID", "Valid until"], ["a", date(2030, 2, 1)], ["b"], ["c"])


def subjects(entries):
    return [entry.subject for entry in entries]


@pytest.mark.parametrize(
    ("number", "number_format", "text"),
    [
        (123, "General", "123"),
        (123.0, "@", "123"),
        (123456789012345, "General", "123456789012345"),
        (123, "00000", "00123"),
        (1234567, "00000", "1234567"),
        (123, "##0000", "0123"),
        (123, "000\\-000", "000-123"),
        (123, '"EMP0;"0000;[Red]-0', "EMP0;0123"),
        (123, "\\E0000", "E0123"),
        (123, '"No. "General', "No. 123"),
        (123, "[$-409]00000_)", "00123"),
        (1234, "#,##0", "1,234"),
        (1.5, "General", "1.5"),
    ],
)
def test_a_number_reads_as_it_is_shown(number, number_format, text):
    assert shown(number, number_format) == text


def test_a_workbook_reads_as_its_csv_does(read):
    book = workbook(
        ["Staff, week 12"],
        [],
        ["Employee No", "Badge No", "Name", "Start date", "Valid until", "Consent"],
        [(7, "000"), 4100000000123, "Zoë_x000D_\nMüller", (date(2030, 2, 1), "mm-dd-yy"), None, True],
        [
            "008",
            (42, "0000"),
            "Bo",
            (datetime.fromisoformat("2030-02-01 08:30"), "DD/MM/YYYY HH:MM"),
            "31.12.2030",
            False,
        ],
        [9.0, None, "Cy", (datetime.fromisoformat("2030-02-01 08:30"), "dd/mm/yyyy"), None, date(2026, 3, 2)],
    )
    assert read(book) == read(
        "id,badge,name,start,expiry,consent\n"
        "007,4100000000123,Zoë Müller,2030-02-01,,TRUE\n"
        "008,0042,Bo,2030-02-01 08:30,2030-12-31,FALSE\n"
        "9,,Cy,2030-02-01,,2026-03-02"
    )


def test_a_merged_cell_holds_for_each_of_its_rows(read):
    rows = ["ID", "Valid until"], ["a", date(2030, 2, 1)], ["b"], ["c"]
    a, b, c = read(workbook(*rows, arrange=lambda sheet: sheet.merge_cells("B2:B3")))
    assert a.details == b.details != c.details


def test_no_row_is_lost_to_a_filter_or_a_wrong_size(read):
    assert subjects(read(rewritten(PLAIN, b'<row r="3"', b'<row hidden="1" r="3"'))) == ["a", "b", "c"]
    assert subjects(read(rewritten(PLAIN, b"A1:B4", b"A1:A2"))) == ["a", "b", "c"]


def test_a_formula_reads_as_its_result_and_never_as_blank(read):
    book = workbook(["ID", "Valid until"], ["a", "=TODAY()"])
    with pytest.raises(BadInput, match="row 2: a formula has no result"):
        read(book)
    saved = rewritten(book, b'<c r="B2">', b'<c r="B2" t="str">')
    assert read(saved)[0].details == {}
    assert read(rewritten(saved, b"</f>", b"</f><v>2030-02-01</v>"))[0] == read(PLAIN)[0]


def test_the_user_chooses_among_sheets_that_could_be_the_list(read):
    def more_sheets(first):
        for title, rows in {"Help": [["Ask HR"]], "Leavers": [["ID"], ["x"]], "Old": [["ID"], ["y"]]}.items():
            sheet = first.parent.create_sheet(title)
            for row in rows:
                sheet.append(row)
        sheet.sheet_state = "hidden"

    book = workbook(["ID"], ["a"], arrange=more_sheets)
    with pytest.raises(BadInput, match=r"--sheet 'Sheet' or 'Leavers'\.$"):
        read(book)
    assert subjects(read(book, sheet="leavers")) == ["x"]


def padded(mebibytes, **options):
    return rewritten(PLAIN, b"<sheetData>", b"<sheetData>" + b" " * (mebibytes << 20), **options)


WIDE_ROWS = b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (n, n) for n in range(5, 5000))
ENTITY = b'<!DOCTYPE w [<!ENTITY a "aaaaaaaaaa">]><worksheet'


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook(["ID"], [1234567890123456]), "row 2: the spreadsheet turned the subject"),
        (lambda: workbook(["ID", "Groups"], ["a", "#N/A"]), "row 2: the spreadsheet turned the groups"),
        (lambda: padded(33), "more than 32 MiB when unpacked"),
        (lambda: padded(1, compression=zipfile.ZIP_BZIP2), "is damaged"),
        (lambda: rewritten(PLAIN, b"</sheetData>", WIDE_ROWS + b"</sheetData>"), "more than 2,000,000 cells"),
        (lambda: rewritten(PLAIN, b"<worksheet", ENTITY), "is damaged"),
        (lambda: PLAIN[:-100], "is damaged"),
    ],
)
def test_a_workbook_is_refused_with_its_cause(read, make, message):
    with pytest.raises(BadInput, match=message):
        read(make())


def test_a_part_that_lies_about_its_size_is_not_unpacked(read):
    book = bytearray(padded(40))
    directory_entry = book.rindex(b"PK\x01\x02", 0, book.rindex(b"xl/worksheets/sheet1.xml"))
    struct.pack_into("<I", book, directory_entry + 24, 1000)
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match="is damaged"):
            read(bytes(book))
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()

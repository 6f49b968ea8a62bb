"""A table as a spreadsheet saves it, read as text so that 007 stays 007."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from app.staff.delimited import read_delimited
from app.staff.layout import IGNORED, MAX_TITLES_ASKED, Heading, Layout, which_columns
from app.staff.workbook import UNCALCULATED, read_workbook
from kiosk.answers import Question
from kiosk.errors import BadInput
from kiosk.names import folded
from kiosk.questions import Unclear

MAX_ROWS = 50_000
MAX_COLUMNS = 2**14  # as in a spreadsheet
MAX_ROWS_ABOVE_HEADER = 20

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MANGLED = re.compile(r"\d([.,]\d+)?E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!)")


@dataclass(frozen=True)
class Row:
    place: str  # such as "staff.csv, row 7", as the spreadsheet counts
    cells: Mapping[str, Sequence[str]]  # those that are not blank, by column

    def __getitem__(self, column: str) -> str:
        return next(iter(self.every(column)), "")

    def every(self, column: str) -> Sequence[str]:
        """The cells of a column that may stand in the sheet several times."""
        return self.cells.get(column, ())

    def error(self, cause: str, question: Question | None = None) -> BadInput:
        cause = f"{self.place}: {cause}"
        return Unclear(cause, question) if question else BadInput(cause)

    def required(self, column: str) -> str:
        if not self.intact(column):
            raise self.error(f"the {column} is empty. Fill it in, or delete the row.")
        return self[column]

    def intact(self, column: str) -> Sequence[str]:
        """The cells of a column of names or numbers, which a spreadsheet is apt to spoil."""
        for cell in filter(_MANGLED.fullmatch, self.every(column)):
            raise self.error(f"the spreadsheet turned the {column} into {cell}. Enter it again, as text.")
        return self.every(column)


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    headings: list[Heading]  # without those of unknown columns that hold nothing

    def has(self, column: str) -> bool:
        return any(heading.column == column for heading in self.headings)


@dataclass(frozen=True)
class _Table:
    """One sheet of a workbook, or one way to split a CSV file."""

    title: str
    top: list[list[str]]  # the rows among which the header must be
    rows: Iterable[list[str]]

    def header_row(self, layout: Layout) -> int | None:
        found = ({heading.column for heading in layout.headings(titles)} for titles in self.top)
        return next((index for index, columns in enumerate(found) if columns >= set(layout.required)), None)


def read_sheet(
    name: str, data: bytes, layout: Layout, encoding: str | None = None, title: str | None = None
) -> Sheet:
    """The rows under the header, which is the first row that names every required column.

    `title` says which sheet of a workbook to read, if several have such a row.
    """
    if data.startswith(_OLD_EXCEL):
        raise BadInput(f"{name} is an old .xls workbook, or has a password. Save it as .xlsx without one.")
    is_workbook = data.startswith(_ZIP)
    tables = _sheets(name, data, title) if is_workbook else _splittings(name, data, encoding)
    headed = [(table, index) for table in tables if (index := table.header_row(layout)) is not None]
    if not headed:
        raise _no_header(name, tables, layout)
    if is_workbook and len(headed) > 1:
        question = Question(option="sheet", about=[], choices=[table.title for table, _ in headed])
        raise Unclear(f"{name} has several sheets that could be the list. Hide the others.", question)
    table, index = headed[0]
    return _sheet(
        name, islice(enumerate(_tidied(name, table.rows), 1), index + 1, None), table.top[index], layout
    )


def _sheets(name: str, data: bytes, title: str | None) -> list[_Table]:
    grids = read_workbook(name, data)
    wanted = [each for each in grids if title is None or folded(each) == folded(title)]
    if not wanted:
        question = Question(option="sheet", about=[], choices=list(grids))
        raise Unclear(f"{name} shows no sheet called '{title}'. Check the file.", question)
    return [_Table(each, _top(name, grids[each]), grids[each]) for each in wanted]


def _splittings(name: str, data: bytes, encoding: str | None) -> list[_Table]:
    return [
        _Table(name, _top(name, file.rows(strict=False)), file.rows(strict=True))
        for file in read_delimited(name, data, encoding)
    ]


def _top(name: str, rows: Iterable[list[str]]) -> list[list[str]]:
    return list(islice(_tidied(name, rows), MAX_ROWS_ABOVE_HEADER + 1))


def _tidied(name: str, rows: Iterable[list[str]]) -> Iterator[list[str]]:
    for number, cells in enumerate(rows, 1):
        if len(cells) > MAX_COLUMNS:
            raise BadInput(f"{name}, row {number}: it has more than {MAX_COLUMNS:,} cells.")
        yield [cell and _cell_text(cell) for cell in cells]


def _no_header(name: str, tables: Iterable[_Table], layout: Layout) -> BadInput:
    cause = f"{name} has no header row that names {', '.join(map(repr, layout.required))}."
    rows = (list(filter(None, row)) for table in tables for row in table.top)
    if len(layout.required) > 1 or not (fullest := max(rows, key=len, default=[])):
        return BadInput(f"{cause} Its columns may be: {', '.join(layout.titles)}.")
    return Unclear(
        cause, Question(option="columns", about=fullest[:MAX_TITLES_ASKED], choices=[*layout.required])
    )


def _sheet(name: str, records: Iterable[tuple[int, list[str]]], titles: list[str], layout: Layout) -> Sheet:
    header = layout.headings(titles)
    _refuse_twin_columns(name, header, layout)
    rows, filled = [], set()
    for number, cells in records:
        if not any(cells) or cells == titles:
            continue
        by_column = defaultdict(list)
        for index, (heading, cell) in enumerate(zip(header, cells, strict=False)):
            if cell:
                filled.add(index)
                by_column[heading.column or IGNORED].append(cell)
        by_column.pop(IGNORED, None)
        rows.append(row := Row(f"{name}, row {number}", dict(by_column)))
        if any(cells[len(header) :]):
            raise row.error(
                "it has more cells than the header. Give each column a title and, in a CSV file,"
                " put quotes around text that holds a separator."
            )
        if any(UNCALCULATED in cells for cells in by_column.values()):
            raise row.error("a formula has no result. Open the file in a spreadsheet, and save it again.")
        if len(rows) > MAX_ROWS:
            raise BadInput(f"{name} has more than {MAX_ROWS:,} rows. Split it.")
    if not rows:
        raise BadInput(f"{name} has no rows under its header.")
    return Sheet(rows, [heading for index, heading in enumerate(header) if heading.column or index in filled])


def _refuse_twin_columns(name: str, header: list[Heading], layout: Layout) -> None:
    titles: dict[str, str] = {}
    for heading in header:
        if (column := heading.column) in titles:
            cause = f"{name}: both '{titles[column]}' and '{heading.title}' could be the {column}."
            if IGNORED not in layout.titles:
                raise BadInput(f"{cause} Rename one.")
            raise Unclear(cause, which_columns([heading.title, titles[column]], layout))
        if column and column not in layout.repeatable:
            titles[column] = heading.title


def _cell_text(cell: str) -> str:
    """Without padding, and without the ="007" that exports use to protect leading zeros."""
    text = cell.strip().strip("\u200b\ufeff")
    return text[2:-1] if text.startswith('="') and text[2:].endswith('"') else text

"""A table as a spreadsheet saves it, read as text so that 007 stays 007."""

import codecs
import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

from kiosk.errors import BadInput
from kiosk.files import read_at_most
from kiosk.names import folded

MAX_SHEET_BYTES = 16 * 2**20
MAX_COLUMNS = 2**14  # as in a spreadsheet
MAX_ROWS_ABOVE_HEADER = 20
SEPARATORS = ",;\t|"

# A column's name -> a pattern for its other titles, in lower case and without spaces or punctuation.
Columns = Mapping[str, str]


@dataclass(frozen=True)
class Row:
    place: str  # such as "staff.csv, row 7", as the spreadsheet counts
    cells: Mapping[str, Sequence[str]]  # those that are not blank, by column

    def __getitem__(self, column: str) -> str:
        return next(iter(self.every(column)), "")

    def every(self, column: str) -> Sequence[str]:
        """The cells of a column that may stand in the sheet several times."""
        return self.cells.get(column, ())

    def error(self, cause: str) -> BadInput:
        return BadInput(f"{self.place}: {cause}")

    def required(self, column: str) -> str:
        value = self[column]
        if not value:
            raise self.error(f"the {column} is empty. Fill it in, or delete the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?)", value):
            raise self.error(f"the spreadsheet turned the {column} into {value}. Enter it again, as text.")
        return value


@dataclass(frozen=True)
class Heading:
    title: str  # "column 3", if the sheet gives none
    column: str | None
    is_chosen: bool  # by the user


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    headings: list[Heading]  # without those of unknown columns that hold nothing

    def has(self, column: str) -> bool:
        return any(heading.column == column for heading in self.headings)


def read_sheet(
    path: Path,
    columns: Columns,
    required: Collection[str],
    encoding: str | None = None,
    *,
    chosen: Mapping[str, str] | None = None,
    repeatable: Collection[str] = (),
) -> Sheet:
    """The rows under the header, which is the first row that names every `required` column.

    `chosen` gives the column for a title, whatever `columns` would make of it.
    """
    chosen = {_spoken(title): column for title, column in (chosen or {}).items()}
    text, separators = _text(path, encoding), SEPARATORS
    if declared := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]\n?', text, re.IGNORECASE):
        text, separators = text[declared.end() :], declared[1]

    for separator in separators:
        top = islice(_records(path, text, separator, strict=False), MAX_ROWS_ABOVE_HEADER + 1)
        for number, titles in top:
            header = [_heading(title or f"column {n}", columns, chosen) for n, title in enumerate(titles, 1)]
            if {heading.column for heading in header} >= set(required):
                _refuse_twin_columns(path, header, repeatable)
                records = islice(_records(path, text, separator, strict=True), number, None)
                return _sheet(path, records, titles, header)
    wanted = ", ".join(f"'{name}'" for name in required)
    raise BadInput(f"{path} has no header row that names {wanted}. Its columns may be: {', '.join(columns)}.")


def _text(path: Path, encoding: str | None) -> str:
    data = read_at_most(path, MAX_SHEET_BYTES)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadInput(f"{path} is a workbook. Save it as 'CSV UTF-8' first.")
    encoding = encoding or ("utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8")
    advice = "Save it as 'CSV UTF-8', or name its encoding, such as --encoding cp1252."
    try:
        text = data.decode(encoding)
    except LookupError:
        raise BadInput(f"'{encoding}' is not an encoding. Try utf-8, cp1252 or shift_jis.") from None
    except UnicodeDecodeError as error:
        row = len(data[: error.start + 1].splitlines())
        raise BadInput(f"{path}, row {row}: the text is not {encoding}. {advice}") from None
    if "\0" in text:
        raise BadInput(f"{path} holds zero bytes, so it is not {encoding} text. {advice}")
    return text.lstrip("\ufeff")


def _records(path: Path, text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if len(cells) > MAX_COLUMNS:
                raise BadInput(f"{path}, row {number}: it has more than {MAX_COLUMNS:,} cells.")
            yield number, [_cell_text(cell) for cell in cells]
    except csv.Error as error:
        raise BadInput(f"{path}, row {number + 1}: a quotation mark is out of place ({error}).") from None


def _sheet(
    path: Path, records: Iterator[tuple[int, list[str]]], titles: list[str], header: list[Heading]
) -> Sheet:
    rows, filled = [], set()
    for number, cells in records:
        if not any(cells) or cells == titles:
            continue
        by_column = defaultdict(list)
        for heading, cell in zip(header, cells, strict=False):
            if cell:
                filled.add(heading)
                by_column[heading.column or ""].append(cell)
        row = Row(f"{path}, row {number}", dict(by_column))
        if any(cells[len(header) :]):
            raise row.error(
                "it has more cells than the header. Put quotes around text that holds a separator."
            )
        rows.append(row)
    if not rows:
        raise BadInput(f"{path} has no rows under its header.")
    return Sheet(rows, [heading for heading in header if heading.column or heading in filled])


def _refuse_twin_columns(path: Path, header: list[Heading], repeatable: Collection[str]) -> None:
    titles: dict[str, str] = {}
    for heading in header:
        if (name := heading.column) in titles:
            raise BadInput(
                f"{path}: both '{titles[name]}' and '{heading.title}' could be the {name}. Rename one."
            )
        if name and name not in repeatable:
            titles[name] = heading.title


def _cell_text(cell: str) -> str:
    """Without padding, and without the ="007" that exports use to protect leading zeros."""
    return re.sub(r'^="(.*)"$', r"\1", cell.strip().strip("\u200b\ufeff"))


def _heading(title: str, columns: Columns, chosen: Mapping[str, str]) -> Heading:
    title = " ".join(title.split())
    if column := chosen.get(_spoken(title)):
        return Heading(title, column, is_chosen=True)
    plain = _plain(title)
    matching = (name for name, others in columns.items() if re.fullmatch(f"{_plain(name)}|{others}", plain))
    return Heading(title, next(matching, None), is_chosen=False)


def _spoken(title: str) -> str:
    return " ".join(folded(title).split())


def _plain(title: str) -> str:
    """'Expiry_Date (optional)' -> 'expirydate'"""
    return re.sub(r"\([^()]*\)|[\W_]", "", title.casefold())

"""A table as a spreadsheet saves it, read as text so that 007 stays 007."""

import codecs
import csv
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

from kiosk.errors import BadInput
from kiosk.files import read_at_most

MAX_SHEET_BYTES = 16 * 2**20
MAX_COLUMNS = 2**14  # as in a spreadsheet
MAX_ROWS_ABOVE_HEADER = 20
SEPARATORS = ",;\t|"

# A column's name -> a pattern for its other titles, in lower case and without spaces or punctuation.
Columns = Mapping[str, str]


@dataclass(frozen=True)
class Row:
    place: str  # such as "staff.csv, row 7", as the spreadsheet counts
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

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
class Sheet:
    rows: list[Row]
    ignored_titles: list[str]


def read_sheet(path: Path, columns: Columns, required: Collection[str], encoding: str | None = None) -> Sheet:
    """The rows under the header, which is the first row that names every `required` column."""
    text, separators = _text(path, encoding), SEPARATORS
    if declared := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]\n?', text, re.IGNORECASE):
        text, separators = text[declared.end() :], declared[1]

    for separator in separators:
        top = islice(_records(path, text, separator, strict=False), MAX_ROWS_ABOVE_HEADER + 1)
        for number, titles in top:
            header = [_column(title, columns) if title else None for title in titles]
            if all(name in header for name in required):
                _refuse_twin_columns(path, titles, header)
                records = islice(_records(path, text, separator, strict=True), number, None)
                ignored = [title for title, name in zip(titles, header, strict=True) if title and not name]
                return Sheet(_rows(path, records, titles, header), ignored)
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


def _rows(
    path: Path, records: Iterator[tuple[int, list[str]]], titles: list[str], header: list[str | None]
) -> list[Row]:
    rows = []
    for number, cells in records:
        if not any(cells) or cells == titles:
            continue
        row = Row(
            f"{path}, row {number}", {name: cell for name, cell in zip(header, cells, strict=False) if name}
        )
        if any(cells[len(header) :]):
            raise row.error(
                "it has more cells than the header. Put quotes around text that holds a separator."
            )
        rows.append(row)
    if not rows:
        raise BadInput(f"{path} has no rows under its header.")
    return rows


def _refuse_twin_columns(path: Path, titles: list[str], header: list[str | None]) -> None:
    for name in filter(None, header):
        twins = [title for title, other in zip(titles, header, strict=True) if other == name]
        if len(twins) > 1:
            raise BadInput(f"{path}: both '{twins[0]}' and '{twins[1]}' could be the {name}. Rename one.")


def _cell_text(cell: str) -> str:
    """Without padding, and without the ="007" that exports use to protect leading zeros."""
    return re.sub(r'^="(.*)"$', r"\1", cell.strip().strip("\u200b\ufeff"))


def _column(title: str, columns: Columns) -> str | None:
    plain = _plain(title)
    matching = (name for name, others in columns.items() if re.fullmatch(f"{_plain(name)}|{others}", plain))
    return next(matching, None)


def _plain(title: str) -> str:
    """'Expiry_Date (optional)' -> 'expirydate'"""
    return re.sub(r"\([^()]*\)|[\W_]", "", title.casefold())

"""The sheets of an .xlsx file, as the text that they show."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from openpyxl import load_workbook
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from app.staff.number_formats import shown
from kiosk.errors import BadInput

MAX_UNPACKED_BYTES = 32 * 2**20
MAX_PARTS = 20_000
MAX_CELLS = 2_000_000  # with the empty ones before the last of each row, and each empty row as one
UNCALCULATED = "#FORMULA!"

Grid = list[list[str]]

_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")


def read_workbook(name: str, data: bytes) -> dict[str, Grid]:
    """The sheets that are not hidden, by title. A row that a filter hides is read like any other."""
    try:
        return _Workbook(name, data).grids()
    except BadInput:
        raise
    except Exception as error:  # openpyxl raises whatever its parts happen to
        raise BadInput(f"{name} is damaged, or is no .xlsx workbook. Save it as .xlsx or CSV.") from error


class _Workbook:
    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self._room = MAX_CELLS
        self._parts = self._unpack(data)

    def grids(self) -> dict[str, Grid]:
        visible = (sheet for sheet in self._load(values=True).worksheets if sheet.sheet_state == "visible")
        return {sheet.title: self._grid(sheet) for sheet in visible}

    def _unpack(self, data: bytes) -> Mapping[str, bytes]:
        """Its XML, without its pictures. No part is unpacked beyond the size that it claims."""
        with ZipFile(BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
            if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise self._too_large(f"{MAX_UNPACKED_BYTES >> 20} MiB when unpacked")
            if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
                raise ValueError("zipfile puts no bound on the other methods")
            return {part.filename: archive.open(part).read(part.file_size) for part in parts}

    def _load(self, *, values: bool) -> Any:
        """From the parts that were checked, since openpyxl would unpack each without a limit."""
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            for name, content in self._parts.items():
                archive.writestr(name, content)
        return load_workbook(file, read_only=True, data_only=values, keep_links=False)

    def _grid(self, sheet: Any) -> Grid:
        xml = self._parts[sheet._worksheet_path]
        grid, valueless = [], []
        for cells in _rows(sheet):
            self._spend(len(cells) or 1)
            grid.append(["" if cell.value is None else _text(cell) for cell in cells])
            valueless.append([cell.value is None and cell.data_type == "n" for cell in cells])
        if _FORMULA.search(xml):  # a program may save one without its result, which must not pass for blank
            formulas = _rows(self._load(values=False)[sheet.title])
            for row, blanks, cells in zip(grid, valueless, formulas, strict=True):
                for column, cell in enumerate(cells):
                    if cell.data_type == "f" and blanks[column]:
                        row[column] = UNCALCULATED
        for merge in _MERGE.findall(xml):  # which openpyxl does not give of a sheet that it streams
            self._fill_down(grid, merge.decode())
        return grid

    def _fill_down(self, grid: Grid, cells: str) -> None:
        """A cell that is merged over several rows holds for each of them."""
        column, top, _, bottom = map(int, filter(None, range_boundaries(cells)))
        rows = grid[top - 1 : bottom]
        self._spend(len(rows) * column)
        for row in rows:
            row += [""] * (column - len(row))
            row[column - 1] = rows[0][column - 1]

    def _spend(self, cells: int) -> None:
        self._room -= cells
        if self._room < 0:
            raise self._too_large(f"{MAX_CELLS:,} cells")

    def _too_large(self, limit: str) -> BadInput:
        return BadInput(f"{self._name} holds more than {limit}. Copy the list alone into a new workbook.")


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state too few rows, and the rest would be left out
    yield from sheet.iter_rows()


def _text(cell: Any) -> str:
    match cell.value:
        case bool(value):
            return str(value).upper()
        case int(number) | float(number):
            return shown(number, cell.number_format)
        case datetime() as moment:  # in a form that can't be read as another day
            has_time = is_datetime(cell.number_format.lower()) != "date"
            return moment.isoformat(" ", "seconds") if has_time else moment.date().isoformat()
        case value:
            return unescape(str(value))

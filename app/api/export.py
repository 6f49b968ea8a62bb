"""Downloads: zips, and long lists as CSV files that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime, tzinfo
from typing import IO, Any, TypeVar

from fastapi.responses import StreamingResponse

from app.api.guard import Call
from app.encrypted_file import encrypted_file
from app.store import audit

T = TypeVar("T")

BATCH = 1000
FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")
CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}  # for OpenAPI
ZIP: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}}}


def record_export(call: Call, action: str, **event: Any) -> None:
    with call.site.database.write() as connection:
        audit.record(connection, call.caller, action, **event)


def zip_file(name: str, write: Callable[[IO[bytes]], None]) -> StreamingResponse:
    """It is written whole first, so no connection waits for a slow download."""
    with ExitStack() as on_failure:
        write(file := on_failure.enter_context(encrypted_file()))
        on_failure.pop_all()

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while chunk := file.read(2**20):
                yield chunk

    return StreamingResponse(chunks(), headers=_saved_as(name), media_type="application/zip")


def csv_file(
    name: str,
    header: Iterable[str],
    read: Callable[[int, T | None], Sequence[T]],
    cells: Callable[[T], Iterable[object]],
) -> StreamingResponse:
    """`read(limit, last)` gives the rows that follow `last`, so no connection waits for a slow download."""

    def text() -> Iterator[str]:
        yield "\N{BYTE ORDER MARK}" + _lines([header])  # the mark tells Excel that it is UTF-8
        last = None
        while rows := read(BATCH, last):
            yield _lines(map(cells, rows))
            last = rows[-1]

    return StreamingResponse(text(), headers=_saved_as(name), media_type="text/csv")


def local_time(moment: datetime, zone: tzinfo) -> str:
    """In a form that spreadsheets take for a time."""
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M:%S}"


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    inert = ([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(inert)
    return text.getvalue()


def _inert(text: str) -> str:
    """Where the list separator is a semicolon, a spreadsheet starts a cell there too, quoted or not."""
    parts = text.split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in parts)

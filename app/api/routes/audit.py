"""Reading the audit log, a page at a time or whole as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import Depends, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from app.api.fields import Line, Time, View
from app.api.guard import Call, allow, guarded_router
from app.api.paging import After, Cursor, Limit, Page
from app.store import audit
from app.store.database import Database
from app.store.tables import Record

CSV_BATCH = 1000
FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")

router = guarded_router("audit")
_NEWEST_FIRST: Cursor[tuple[datetime, int]] = Cursor(
    tuple[Time, Annotated[int, Field(ge=0, lt=2**63)]], lambda event: (event.at, event.id)
)


@dataclass
class Filter:
    action: Line | None = None
    door_id: UUID | None = None
    subject_id: UUID | None = None
    key_id: UUID | None = None
    since: Time | None = None
    until: Time | None = None


class Change(BaseModel):
    old: Any
    new: Any


class Event(View):
    """Names are joined on reading, so those of erased people are null."""

    id: int
    at: datetime
    action: str
    key_id: UUID | None
    key_name: str | None
    subject_id: UUID | None
    subject: str | None
    display_name: str | None
    door_id: UUID | None
    door_name: str | None
    target_id: UUID | None = Field(description="The photo, key or attempt concerned")
    outcome: str | None
    reason: str | None
    score: float | None
    request_id: str | None
    target_name: str | None = Field(description="Of the key that was made or revoked")
    lock: Literal["opened", "failed", "none"] | None = Field(description="After a grant, once it is known")
    changes: dict[str, Change] | None = Field(description="By field. A person's texts are hidden")


@router.get("/audit", response_model=Page[Event])
@allow("admin", "viewer")
def list_events(
    call: Call, only: Annotated[Filter, Depends()], limit: Limit = 100, after: After = None
) -> Any:
    """Newest first. `since` is included and `until` is not."""
    with call.site.database.connect() as connection:
        events = audit.page(connection, limit + 1, _NEWEST_FIRST.read(after), **asdict(only))
    return _NEWEST_FIRST.page(events, limit)


@router.get("/audit.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
@allow("admin", "viewer")
def export_events(call: Call, only: Annotated[Filter, Depends()]) -> Response:
    """Safe to open in a spreadsheet."""
    headers = {"Content-Disposition": 'attachment; filename="audit.csv"'}
    return StreamingResponse(_csv(call.site.database, only), headers=headers, media_type="text/csv")


def _csv(database: Database, only: Filter) -> Iterator[str]:
    yield "\N{BYTE ORDER MARK}" + _lines([Event.model_fields])  # the mark tells Excel that it is UTF-8
    after = None
    while True:
        with database.connect() as connection:
            events = audit.page(connection, CSV_BATCH, after, **asdict(only))
        if not events:
            return
        yield _lines(map(_cells, events))
        after = (events[-1].at, events[-1].id)


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def _cells(event: Record) -> list[object]:
    cells = Event.model_validate(event).model_dump(mode="json")
    cells["changes"] = json.dumps(cells["changes"], ensure_ascii=False) if cells["changes"] else None
    return [_inert(cell) if isinstance(cell, str) else cell for cell in cells.values()]


def _inert(text: str) -> str:
    """Where the list separator is a semicolon, a spreadsheet starts a cell there too, quoted or not."""
    parts = text.split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in parts)

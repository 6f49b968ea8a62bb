"""Keyset paging: a cursor is the sort key of a page's last row."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

from fastapi import Query
from pydantic import BaseModel, Field, TypeAdapter

from app.api.fields import Time
from app.problems import Problem
from app.store.tables import Record

T = TypeVar("T")

Limit = Annotated[int, Query(ge=1, le=1000)]
After = Annotated[str | None, Query(max_length=8000, description="The `next` of the page before")]
SortKey = Annotated[str, Field(pattern="^[^\x00]*$")]  # PostgreSQL takes no NUL


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None


class Cursor(Generic[T]):
    def __init__(self, kind: Any, position_of: Callable[[Record], T]) -> None:
        self._adapter: TypeAdapter[T] = TypeAdapter(kind)
        self._position_of = position_of

    def read(self, after: str | None) -> T | None:
        try:
            return self._adapter.validate_json(urlsafe_b64decode(after + "==")) if after else None
        except ValueError:
            raise Problem(422, "invalid_cursor", "Pass a page's `next` as `after`, unchanged.") from None

    def page(self, rows: Sequence[Record], limit: int) -> dict[str, Any]:
        """`rows` were asked for with a limit one higher, to tell whether more follow."""
        if len(rows) <= limit:
            return {"items": rows, "next": None}
        position = self._adapter.dump_json(self._position_of(rows[limit - 1]))
        return {"items": rows[:limit], "next": urlsafe_b64encode(position).decode().rstrip("=")}


BY_AGE: Cursor[tuple[datetime, UUID]] = Cursor(tuple[Time, UUID], lambda row: (row.created_at, row.id))

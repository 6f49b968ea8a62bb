"""The kinds of value that requests may hold, checked so that both databases can store them."""

import unicodedata
from datetime import UTC, date, datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from kiosk.names import folded

MAX_NAME = 200
MAX_FOLDED = 600  # one character can fold into many, and PostgreSQL's index entries are bounded


def _plain(text: str, allowed: str = "") -> str:
    if any(unicodedata.category(c) in ("Cc", "Cs") and c not in allowed for c in text.strip()):
        raise ValueError("remove the control characters")
    return unicodedata.normalize("NFC", text.strip())


def _name(text: str) -> str:
    text = _plain(text)
    if not 0 < len(folded(text)) <= MAX_FOLDED:
        raise ValueError(f"write 1 to {MAX_NAME} visible characters")
    return text


def _each_once(names: list[str]) -> list[str]:
    firsts: dict[str, str] = {}
    for name in names:
        firsts.setdefault(folded(name), name)
    return list(firsts.values())


def _moment(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("in UTC this time is outside the years 1 to 9999") from None


Name = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_name)]
Line = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(lambda text: _plain(text) or None)]
Note = Annotated[str, Field(max_length=2000), AfterValidator(lambda text: _plain(text, "\t\r\n") or None)]
Names = Annotated[list[Name], Field(max_length=100), AfterValidator(_each_once)]
Time = Annotated[AwareDatetime, AfterValidator(_moment)]
Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2999, 12, 31))]


class Body(BaseModel):
    """A request's JSON. An unknown field is refused: a misspelt `suspended` must not pass for done."""

    model_config = ConfigDict(extra="forbid")


class View(BaseModel):
    """An answer's JSON, made from a row."""

    model_config = ConfigDict(from_attributes=True)

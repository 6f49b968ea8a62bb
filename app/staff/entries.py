"""What the rows of a staff list say of each person."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from app.staff.sheet import Row, Sheet
from kiosk import consent
from kiosk.answers import Question
from kiosk.dates import DateOrder, evident_order, parse_expiry, parse_start
from kiosk.errors import BadInput
from kiosk.names import folded, several

BLANK = "blank"  # how the user names an empty cell
NO_PHOTO = "none"

_SEPARATORS = ",;|\n"
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+")
_NO_BADGE = re.compile("none|lost", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"0+|[-–—?]+|n/?a|tb[acd]", re.IGNORECASE)  # which anybody could type
_ACTIVE = re.compile(f"active|current|employed|probation|aktiv|actif|activo|actief|{consent.YES}")
_INACTIVE = re.compile(
    "(in|not )active|left|leaver|terminated|resigned|dismissed|retired|deceased|former|suspended|disabled"
    f"|blocked|inaktiv|ausgetreten|inactif|inactivo|inactief|{consent.NO}"
)


@dataclass(frozen=True)
class Topic:
    """What a list must answer plainly, for the person or against them, if it has a column for it."""

    columns: tuple[str, ...]  # the first that the list has must be filled in
    answers: Mapping[str, Callable[[str], object]]  # each meaning, and the test for it

    def read(self, sheet: Sheet, rows: list[Row], meanings: Mapping[str, str]) -> dict[str, str]:
        """Each thing that one person's rows say, and what it means."""
        columns = list(filter(sheet.has, self.columns))
        cells = [(row, cell) for column in columns for row in rows for cell in row.every(column)]
        if columns and not any(row[columns[0]] for row in rows):
            cells.insert(0, (rows[0], ""))
        return {_one_line(cell): self._meaning(row, cell, meanings) for row, cell in cells}

    def _meaning(self, row: Row, cell: str, meanings: Mapping[str, str]) -> str:
        word = consent.plain(cell) or BLANK
        told = [means for text, means in meanings.items() if (consent.plain(text) or BLANK) == word]
        evident = [means for means, test in self.answers.items() if test(word)]
        if found := [means for means in (*told, *evident) if means in self.answers]:
            return found[0]
        shown = _one_line(cell) or BLANK
        raise row.error(
            f"the {self.columns[0]} is {repr(shown) if cell else BLANK}, which is not clearly"
            f" {' or '.join(self.answers)}.",
            Question(option="meanings", about=[shown], choices=list(self.answers)),
        )


CONSENT = Topic(("consent", "consent date"), {"yes": consent.is_clear_yes, "no": consent.is_clear_no})
STATUS = Topic(("status",), {"active": _ACTIVE.fullmatch, "inactive": _INACTIVE.fullmatch})
_WHICH_ORDER = Question(option="date_order", about=[], choices=list(get_args(DateOrder)))


@dataclass(frozen=True)
class Entry:
    subject: str
    details: dict[str, Any]  # by a person's field; a blank cell gives none
    photos: list[str]
    has_no_photo: bool  # and is meant to have none
    is_inactive: bool


@dataclass(frozen=True)
class Reading:
    """How to take the cells."""

    fields: type[BaseModel]  # what a person's fields may hold
    zone: tzinfo
    date_order: DateOrder | None
    meanings: Mapping[str, str]  # what the user says that a consent or a status means


def read_entries(sheet: Sheet, reading: Reading) -> list[Entry]:
    """Rows with the same subject are one person. Where cells differ on access, the strictest holds."""
    dates = (cell for row in sheet.rows for column in ("start", "expiry") for cell in row.every(column))
    reading = replace(reading, date_order=reading.date_order or evident_order(dates))
    rows_by_person = defaultdict(list)
    for row in sheet.rows:
        rows_by_person[folded(row.required("subject"))].append(row)
    _refuse_shared_badges(sheet.rows)
    return [_entry(sheet, rows, reading) for rows in rows_by_person.values()]


def _entry(sheet: Sheet, rows: list[Row], reading: Reading) -> Entry:
    details = _agreed_details(rows, reading)
    if answers := CONSENT.read(sheet, rows, reading.meanings):
        details["consent"] = _consent_record(answers)
    badges = [badge for row in rows for badge in _badges(row)]
    if badges or any(_NO_BADGE.fullmatch(row["badges"]) for row in rows):
        details["badges"] = badges
    try:
        checked = reading.fields(subject=rows[0]["subject"], **details).model_dump(exclude_unset=True)
    except ValidationError as error:
        mistake = error.errors()[0]
        field, cause = str(mistake["loc"][0]).replace("_", " "), mistake["msg"].removeprefix("Value error, ")
        raise rows[0].error(f"the {field} can't be stored: {cause}.") from None
    photos = dict.fromkeys(name for row in rows for name in several(row["photo"], ";|\n"))
    has_no_photo = NO_PHOTO in map(folded, photos)
    is_inactive = "inactive" in STATUS.read(sheet, rows, reading.meanings).values()
    return Entry(
        checked.pop("subject"), checked, [] if has_no_photo else list(photos), has_no_photo, is_inactive
    )


def _badges(row: Row) -> list[str]:
    for cell in filter(_THOUSANDS.fullmatch, row.intact("badges")):
        raise row.error(
            f"{cell} could be one badge or several. Take out the commas, or write ; between badges."
        )
    badges = several(";".join(row.every("badges")), _SEPARATORS)
    numbers = (badge.removesuffix(".0") for badge in badges)  # as scripts write a whole number
    return [
        number for number in numbers if not (_PLACEHOLDER.fullmatch(number) or _NO_BADGE.fullmatch(number))
    ]


def _refuse_shared_badges(rows: list[Row]) -> None:
    holders: dict[str, str] = {}
    for row in rows:
        for badge in _badges(row):
            holder = holders.setdefault(folded(badge), row["subject"])
            if folded(holder) != folded(row["subject"]):
                raise row.error(f"an earlier row gives the badge {badge} to '{holder}'.")


def _consent_record(answers: Mapping[str, str]) -> str:
    """As it was written, unless the server, which knows nothing of --means, would read it otherwise."""
    if refusal := [cell for cell, means in answers.items() if means == "no"]:
        return refusal[0] if consent.bars(refusal[0]) else f"no ({refusal[0] or BLANK})"
    record = ", ".join(filter(None, answers))
    if not record or consent.bars(record):
        return "yes"
    return record if consent.is_understood(record) else f"yes ({record})"


def _agreed_details(rows: list[Row], reading: Reading) -> dict[str, Any]:
    agreed: dict[str, Any] = {}
    for row in rows:
        details = _details(row, reading)
        if clash := [name for name, value in details.items() if agreed.get(name, value) != value]:
            raise row.error(f"an earlier row gives '{row['subject']}' another {clash[0].replace('_', ' ')}.")
        agreed |= details
    return agreed


def _details(row: Row, reading: Reading) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if name := row["display name"] or f"{row['first name']} {row['last name']}".strip():
        details["display_name"] = _one_line(name)
    if groups := row.intact("groups"):
        details["groups"] = several(",".join(groups), _SEPARATORS)
    if row["start"]:
        details["starts_at"] = max(_moments(row, "start", parse_start, reading), default=None)
    if row["expiry"]:
        details["expires_at"] = min(_moments(row, "expiry", parse_expiry, reading), default=None)
    return details


def _moments(row: Row, column: str, parse: Callable[..., str | None], reading: Reading) -> list[datetime]:
    try:
        moments = [parse(cell, reading.date_order, reading.zone) for cell in row.every(column)]
    except BadInput as error:
        if reading.date_order:
            raise row.error(f"the {column} {error} The list is read as {reading.date_order}.") from None
        raise row.error(f"the {column} {error}", _WHICH_ORDER) from None
    return [datetime.fromisoformat(moment) for moment in moments if moment]


def _one_line(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))

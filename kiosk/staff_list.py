"""A staff list and a folder of photos, read as people to enrol."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from kiosk import consent
from kiosk.answers import SubjectDetails
from kiosk.dates import DateOrder, evident_order, parse_expiry, parse_start
from kiosk.enrolment import Person, PhotoSource
from kiosk.errors import BadInput
from kiosk.files import is_photo, listing, read_photo
from kiosk.names import folded, several
from kiosk.sheet import Row, Sheet
from kiosk.staff_columns import IGNORED, read_columns

BLANK = "blank"  # how the user names an empty cell

_ACTIVE = re.compile(f"active|current|employed|probation|aktiv|actif|activo|actief|{consent.YES}")
_INACTIVE = re.compile(
    "(in|not )active|left|leaver|terminated|resigned|dismissed|retired|deceased|former|suspended|disabled"
    f"|blocked|inaktiv|ausgetreten|inactif|inactivo|inactief|{consent.NO}"
)


@dataclass(frozen=True)
class Question:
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
        options = " or ".join(f"--means {f'{shown}={means}'!r}" for means in self.answers)
        raise row.error(
            f"the {self.columns[0]} is {repr(shown) if cell else BLANK}, which is not clearly"
            f" {' or '.join(self.answers)}. Correct it, or say what it means with {options}."
        )


CONSENT = Question(("consent", "consent date"), {"yes": consent.is_clear_yes, "no": consent.is_clear_no})
STATUS = Question(("status",), {"active": _ACTIVE.fullmatch, "inactive": _INACTIVE.fullmatch})
MEANINGS = (*CONSENT.answers, *STATUS.answers)


@dataclass(frozen=True)
class StaffList:
    people: list[Person]
    ignored_titles: list[str]


def read_staff_list(
    path: Path,
    photo_folder: Path,
    encoding: str | None = None,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
    meanings: Mapping[str, str] | None = None,
) -> StaffList:
    """Rows with the same subject are one person. Where cells differ on access, the strictest holds.

    `columns` says what a title stands for, and `meanings` what a cell of consent or status does.
    """
    sheet = read_columns(path, encoding, columns or {})
    dates = (cell for row in sheet.rows for column in ("start", "expiry") for cell in row.every(column))
    date_order = date_order or evident_order(dates)
    folder = PhotoFolder(photo_folder)
    rows_by_person = defaultdict(list)
    for row in sheet.rows:
        rows_by_person[folded(row.required("subject"))].append(row)

    people = []
    for rows in rows_by_person.values():
        subject, details = rows[0]["subject"], _agreed_details(rows, date_order)
        if answers := CONSENT.read(sheet, rows, meanings or {}):
            details["consent"] = _consent_record(answers)
        is_inactive = "inactive" in STATUS.read(sheet, rows, meanings or {}).values()
        names = [name for row in rows for name in several(row["photo"], ";|\n")]
        photos = [PhotoSource(name, partial(folder.read, name)) for name in dict.fromkeys(names or [subject])]
        people.append(Person(subject, photos, details, is_inactive))
    return StaffList(people, [heading.title for heading in sheet.headings if heading.column == IGNORED])


class PhotoFolder:
    """Finds the photo that a cell names, and nothing outside the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._by_loose_name = defaultdict(list)
        for path in filter(is_photo, listing(self._folder)):
            self._by_loose_name[folded(path.name)].append(path)
            self._by_loose_name[folded(path.stem)].append(path)

    def read(self, name: str) -> bytes:
        """As on the machine where the list was typed, case may differ and the suffix may be hidden."""
        path = self._folder / name.replace("\\", "/")
        alike = self._by_loose_name.get(folded(name), [])
        if alike and path not in alike:
            if len(alike) > 1:
                raise BadInput(f"It could be {alike[0].name} or {alike[1].name}. Give the exact file name.")
            path = alike[0]
        if not Path(os.path.realpath(path)).is_relative_to(self._folder):
            raise BadInput(f"It lies outside the photo folder, {self._folder}.")
        if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            raise BadInput(f"There is no such photo in {self._folder}.")
        return read_photo(path)


def _consent_record(answers: Mapping[str, str]) -> str:
    """As it was written, unless the server, which knows nothing of --means, would read it otherwise."""
    if refusal := [cell for cell, means in answers.items() if means == "no"]:
        return refusal[0] if consent.bars(refusal[0]) else f"no ({refusal[0] or BLANK})"
    record = ", ".join(filter(None, answers))
    return record if record and not consent.bars(record) else "yes"


def _agreed_details(rows: list[Row], date_order: DateOrder | None) -> SubjectDetails:
    agreed = SubjectDetails()
    for row in rows:
        details = _details(row, date_order)
        if clash := [name for name, value in details.items() if agreed.get(name, value) != value]:
            raise row.error(f"an earlier row gives '{row['subject']}' another {clash[0].replace('_', ' ')}.")
        agreed |= details
    return agreed


def _details(row: Row, date_order: DateOrder | None) -> SubjectDetails:
    details = SubjectDetails()
    if name := row["display name"] or f"{row['first name']} {row['last name']}".strip():
        details["display_name"] = _one_line(name)
    if groups := row.every("groups"):
        details["groups"] = several(",".join(groups), ",;|\n")
    if row["start"]:
        starts = _moments(row, "start", parse_start, date_order)
        details["starts_at"] = max(starts, key=datetime.fromisoformat, default=None)
    if row["expiry"]:
        ends = _moments(row, "expiry", parse_expiry, date_order)
        details["expires_at"] = min(ends, key=datetime.fromisoformat, default=None)
    return details


def _moments(
    row: Row, column: str, parse: Callable[[str, DateOrder | None], str | None], order: DateOrder | None
) -> list[str]:
    try:
        return [moment for cell in row.every(column) if (moment := parse(cell, order))]
    except BadInput as error:
        reading = f"The list is read as {order}." if order else "Or give --date-order dmy or mdy."
        raise row.error(f"the {column} {error} {reading}") from None


def _one_line(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))

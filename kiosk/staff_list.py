"""A staff list and a folder of photos, read as people to enrol."""

import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kiosk.answers import SubjectDetails
from kiosk.dates import DateOrder, evident_order, parse_expiry
from kiosk.enrolment import Person, PhotoSource
from kiosk.errors import BadInput
from kiosk.files import is_photo, listing, read_photo
from kiosk.names import folded, several
from kiosk.sheet import Row, read_sheet

COLUMNS = {
    "subject": "id|(staff|employee|personnel|person|subject|badge)(id|no|number)",
    "display name": "(full|staff|employee)?name",
    "first name": "givenname|forename",
    "last name": "familyname|surname",
    "photo": "(photo|picture|image)(s|file|filename|path)?|file|filename|path",
    "expiry": "(expires|expiry|expiration)(at|on|date)?|valid(until|to)|enddate",
    "consent": "consent(ed|given|date|record)",
    "groups": "(access)?groups?",
}
_NO_CONSENT = re.compile(
    r"(no|n|not|none|false|0|nein|non|falsch|faux|declined|denied|refused|revoked|withdrawn|pending)(\s|[,.:;(]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class StaffList:
    people: list[Person]
    without_consent: list[str]
    ignored_titles: list[str]


def read_staff_list(
    path: Path, photo_folder: Path, encoding: str | None = None, date_order: DateOrder | None = None
) -> StaffList:
    """Rows with the same subject are one person. A blank cell says nothing, so it clears nothing."""
    sheet = read_sheet(path, COLUMNS, ["subject"], encoding)
    date_order = date_order or evident_order(row["expiry"] for row in sheet.rows)
    folder = PhotoFolder(photo_folder)
    rows_by_person = defaultdict(list)
    for row in sheet.rows:
        rows_by_person[folded(row.required("subject"))].append(row)

    people, without_consent = [], []
    for rows in rows_by_person.values():
        subject = rows[0]["subject"]
        if any(_NO_CONSENT.match(row["consent"]) for row in rows):
            without_consent.append(subject)
            continue
        names = [name for row in rows for name in several(row["photo"], ";|\n")]
        photos = [PhotoSource(name, partial(folder.read, name)) for name in dict.fromkeys(names or [subject])]
        people.append(Person(subject, photos, _agreed_details(rows, date_order)))
    return StaffList(people, without_consent, sheet.ignored_titles)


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
    if row["consent"]:
        details["consent"] = _one_line(row["consent"])
    if row["groups"]:
        details["groups"] = several(row["groups"], ",;|\n")
    if row["expiry"]:
        try:
            details["expires_at"] = parse_expiry(row["expiry"], date_order)
        except BadInput as error:
            reading = (
                f"The list is read as {date_order}." if date_order else "Or give --date-order dmy or mdy."
            )
            raise row.error(f"the expiry {error} {reading}") from None
    return details


def _one_line(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))

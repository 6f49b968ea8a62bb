"""The columns of a staff list. None is passed over unless the user says so, or it can't bear on access."""

import re
from collections.abc import Mapping
from pathlib import Path

from kiosk.errors import BadInput
from kiosk.sheet import Sheet, read_sheet

COLUMNS = {
    "subject": "id|(staff|employee|personnel|person|subject|badge)(id|no|number)",
    "display name": "(full|staff|employee)?name",
    "first name": "givenname|forename",
    "last name": "familyname|surname",
    "photo": "(photo|picture|image)(s|file|filename|path)?|file|filename|path",
    "start": "(contract|employment|access)?starts?(at|on|date)?|validfrom|firstday|(hire|joining)date"
    "|dateof(hire|joining)|datejoined|joined",
    "expiry": "(expires|expiry|expiration)(at|on|date)?|valid(until|to)|enddate|(contract|employment|access)"
    "(ends?|expiry)(date)?|endofcontract|(leaving|termination|exit)date|dateof(leaving|termination)|dateleft"
    "|last(working)?day",
    "consent": "(biometrics?|face|(face|facial)recognition)?consent(ed|given|record|signed|status)?",
    "consent date": "(biometrics?|face)consentdate|dateofconsent",
    "status": "(employment|employee|staff)status|(is)?active",
    "groups": "(access)?groups?",
}
IGNORED = "ignored"

# Not notes or comments, where people write "left in May".
_HARMLESS = (
    "(work|home)?(e?mail(address)?|(tele|mobile|cell)?phone(no|number)?)|mobile(no|number)?|tel|ext(ension)?"
    "|(job)?title|position|department|dept|division|team|(line)?manager|supervisor|costcent(re|er)"
    "|office|location|site|desk|address|postcode|city|country|dateofbirth|birth(date|day)|dob|gender|sex"
    "|(middle|preferred|nick)names?|initials"
)
_REPEATABLE = ("start", "expiry", "status", "groups", IGNORED)
_BRACKETS = re.compile(r"\(([^()]*)\)")
_HINT = re.compile(
    r"optional|required|date|work|home|mobile|y(es)? ?/ ?no?|true ?/ ?false|[dmy/. -]+", re.IGNORECASE
)


def read_columns(path: Path, encoding: str | None, chosen: Mapping[str, str]) -> Sheet:
    """`chosen` gives the column, or IGNORED, for titles that the user has explained."""
    sheet = read_sheet(
        path, {**COLUMNS, IGNORED: _HARMLESS}, ["subject"], encoding, chosen=chosen, repeatable=_REPEATABLE
    )
    unclear = [
        heading.title
        for heading in sheet.headings
        if not heading.is_chosen and (heading.column is None or _is_qualified(heading.title, heading.column))
    ]
    if unclear:
        raise BadInput(
            f"{path}: {', '.join(map(repr, unclear))} might bear on who may come in. Say what each is, as in"
            f" --column {f'{unclear[0]}=expiry'!r}, or leave it out with --ignore {unclear[0]!r}."
            f" A column may be: {', '.join(COLUMNS)}."
        )
    return sheet


def _is_qualified(title: str, column: str) -> bool:
    """Whether words in brackets may turn the title round, as in 'Consent (withdrawn)'."""
    remarks = _BRACKETS.findall(title)
    return column in ("consent", "consent date", "status", IGNORED) and not all(map(_HINT.fullmatch, remarks))

"""The columns of a staff list. None is passed over unless the user says so, or it can't bear on access."""

import re
from collections.abc import Mapping

from app.staff.layout import IGNORED, Layout, which_columns
from app.staff.sheet import Sheet, read_sheet
from kiosk.questions import Unclear

COLUMNS = {
    "subject": "id|(staff|employee|emp|personnel|payroll|person|subject)(id|no|nr|number)",
    "badges": "badge|(badge|card|fob)(id|no|nr|number)s?",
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

# Not notes or comments, where people write "left in May".
_HARMLESS = (
    "(work|home)?(e?mail(address)?|(tele|mobile|cell)?phone(no|number)?)|mobile(no|number)?|tel|ext(ension)?"
    "|(job)?title|position|department|dept|division|team|(line)?manager|supervisor|costcent(re|er)"
    "|office|location|site|desk|address|postcode|city|country|dateofbirth|birth(date|day)|dob|gender|sex"
    "|(middle|preferred|nick)names?|initials"
)
_REPEATABLE = ("start", "expiry", "status", "groups", "badges", IGNORED)
_BRACKETS = re.compile(r"\(([^()]*)\)")
_HINT = re.compile(
    r"optional|required|date|work|home|mobile|y(es)? ?/ ?no?|true ?/ ?false|[dmy/. -]+", re.IGNORECASE
)


def read_columns(
    name: str, data: bytes, chosen: Mapping[str, str], encoding: str | None, sheet_title: str | None
) -> Sheet:
    """`chosen` gives the column, or IGNORED, for titles that the user has explained."""
    layout = Layout({**COLUMNS, IGNORED: _HARMLESS}, ["subject"], _REPEATABLE, {"subject": "badges"}, chosen)
    sheet = read_sheet(name, data, layout, encoding, sheet_title)
    unclear = [
        heading.title
        for heading in sheet.headings
        if not heading.is_chosen and (heading.column is None or _is_qualified(heading.title, heading.column))
    ]
    if unclear:
        question = which_columns(unclear, layout)
        raise Unclear(
            f"{name}: {', '.join(map(repr, question['about']))} might bear on who may come in.", question
        )
    return sheet


def _is_qualified(title: str, column: str) -> bool:
    """Whether words in brackets may turn the title round, as in 'Consent (withdrawn)'."""
    remarks = _BRACKETS.findall(title)
    return column in ("consent", "consent date", "status", IGNORED) and not all(map(_HINT.fullmatch, remarks))

"""What a consent record says. The server and the staff list read it alike."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from typing import get_args

from kiosk.dates import DateOrder, parse_moment
from kiosk.errors import BadInput

EARLIEST_YEAR = 1990  # exports write a missing date as 1899, 1900 or 1970

# All are matched in lower case and without accents. Spreadsheets translate TRUE and FALSE.
YES = (
    "yes|y|true|1|✓|✔|☑|✅|ja|oui|si|sim|tak|kylla|evet|igen|да|はい|是"
    "|wahr|vrai|vero|verdadero|verdadeiro|waar|sant|sand|sann|tosi|prawda|истина"
)
NO = (
    "no|n|false|0|✗|✘|❌|nein|nee|non|nao|nej|nei|nie|ei|hayır|nem|нет|いいえ|否"
    "|falsch|faux|falso|onwaar|falskt|falsk|usann|epatosi|fałsz|ложь"
)
_AGREED = "signed|given|agreed|granted|consented|accepted|obtained|opt(ed)? ?in"
_REFUSED = (
    r"withdr[ae]w\w*|withh[eo]ld\w*|revo[kc]\w*|refus\w*|declin\w*|denie[ds]|reject\w*|rescind\w*|retract\w*"
    r"|cancel\w*|object(s|ed)|disagree\w*|opt(ed|s|ing)?[ _-]?out|unsigned|pending|expired|lapsed"
    r"|widerruf\w*|abgelehnt|verweigert|retirad[oa]|retiree?|rechazad[oa]|recusad[oa]|rifiutat[oa]"
    r"|ingetrokken|geweigerd"
)
_NEGATION = r"not|never|none|without|\w+n['’]t|cannot|nicht|keine?|niet|geen|pas"
_UNKNOWN = r"n/a|unknown|missing|awaiting|tb[cd]"

_CLEAR_YES = re.compile(rf"(?:(?:{YES}|(?:consent |form )?(?:{_AGREED}))(?:[\s,.:;!(-]+|$))*(?:on )?")
_CLEAR_NO = re.compile(
    rf"({NO}|none|no consent|(consent )?not (yet )?({_AGREED}))($|\s*[,.:;!(]| - | (on )?\d)"
    rf"|(consent )?({_REFUSED})\b"
)
_DOUBT = re.compile(
    rf"^({NO})($|[\s,:;!(/-]|\.(?! ?\d))|^#[a-z]|^\?"
    rf"|\b({_REFUSED}|{_NEGATION}|{_UNKNOWN}|false|nein|nee|non)\b"
    r"|\bno\b(?!\.? ?\d+\b(?![-/.]\d))"  # but not the "no." of "form no. 7"
)
_ON_CONSENT = re.compile(
    rf"^({YES})(?!\w)|\b({_AGREED}|agree\w*|approv\w*|confirm\w*|consent(s|ing)?|signs?|signature|ok(ay)?"
    r"|forms?|paper\w*|contract|file|policy|notice|letter|e-?mail\w*|verbal\w*|oral\w*|written|writing)\b"
)


def is_clear_yes(record: str) -> bool:
    """A yes, the day on which it was given, or both, and nothing else."""
    text = plain(record)
    rest = text[found.end() :] if (found := _CLEAR_YES.match(text)) else text
    return (bool(text) and not rest) or _is_past_day(rest.rstrip(").")) or _is_past_day(text)


def is_clear_no(record: str) -> bool:
    return bool(_CLEAR_NO.match(plain(record)))


def bars(record: str | None) -> bool:
    """Whether a record in somebody's own words says no, or may. In doubt the door stays shut."""
    return record is not None and (is_clear_no(record) or bool(_DOUBT.search(plain(record))))


def is_understood(record: str) -> bool:
    """Words of which none is known may be a refusal. A date, or a reference such as C-17, is not."""
    text = plain(record)
    has_words = any(not any(map(str.isdigit, token)) or not token.isascii() for token in text.split())
    return not has_words or bars(record) or is_clear_yes(record) or bool(_ON_CONSENT.search(text))


def plain(text: str) -> str:
    """' Não ' -> 'nao'"""
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(letters.split())


def _is_past_day(text: str) -> bool:
    tomorrow = date.today() + timedelta(days=1)  # noqa: DTZ011  (it is today in some time zone)
    for order in get_args(DateOrder):
        with suppress(BadInput):
            if date(EARLIEST_YEAR, 1, 1) <= parse_moment(text.upper(), order).date() <= tomorrow:
                return True
    return False

"""A door's hours as one types them: 'mon-fri 08:00-18:00'."""

import re

from kiosk.answers import Hours
from kiosk.errors import BadInput

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
HOLIDAY = "hol"
ALWAYS = Hours(days=[*DAYS, HOLIDAY], start="00:00", end="24:00")
_SPAN = "(?:{1}|(?:{0})(?:-(?:{0}))?)".format("|".join(DAYS), HOLIDAY)
_TIME = r"(?:[01]?\d|2[0-3]):[0-5]\d"
_HOURS = re.compile(rf"({_SPAN}(?:, ?{_SPAN})*) +({_TIME}) ?- ?({_TIME}|24:00)(?: next day)?")


def parse_hours(text: str) -> Hours:
    found = _HOURS.fullmatch(text.strip().lower())
    if not found:
        raise BadInput(
            f"'{text}' is not hours. Write them as 'mon-fri 08:00-18:00' or 'sat,sun,hol 10:00-14:00'."
        )
    days = [day for span in found[1].split(",") for day in _days(span.strip())]
    return Hours(days=list(dict.fromkeys(days)), start=found[2].zfill(5), end=found[3].zfill(5))


def format_hours(hours: Hours) -> str:
    next_day = " next day" if hours["end"] < hours["start"] else ""
    return f"{','.join(hours['days'])} {hours['start']}-{hours['end']}{next_day}"


def _days(span: str) -> list[str]:
    if span == HOLIDAY:
        return [HOLIDAY]
    first, last = DAYS.index(span[:3]), DAYS.index(span[-3:])
    return [DAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)]

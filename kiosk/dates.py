"""Dates as people write them. One that could mean two days is refused, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, time, tzinfo
from typing import Literal

from kiosk.errors import BadInput

DateOrder = Literal["dmy", "mdy"]

FIRST_YEAR = 1971
END_OF_DAY = time(23, 59, 59)
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)\b")
_PLAIN_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_ORDERED_DAYS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), None: ()}
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def evident_order(texts: Iterable[str]) -> DateOrder | None:
    """The order that a column's dates prove, as 31/12/2030 does, unless they disagree."""
    dates = [found for text in texts if (found := _YEAR_LAST.match(text)) and len(found[3]) == 4]
    day_first = any(int(found[1]) > 12 for found in dates)
    month_first = any(int(found[2]) > 12 for found in dates)
    if day_first == month_first:
        return None
    return "dmy" if day_first else "mdy"


def parse_moment(text: str, order: DateOrder | None = None) -> datetime:
    """A date, perhaps with a time and an offset."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    order = order or evident_order([text])
    if not order and (numbers := _YEAR_LAST.match(text)):
        if int(numbers[1]) != int(numbers[2]) or len(numbers[3]) == 2:
            raise BadInput(f"'{text}' could be day first or month first. Write dates as 2030-12-31.")
        order = "dmy"  # 05/05/2030 is one day either way
    words = re.sub(r"[-/.,\s]+", " ", text).strip()
    for day in (*_ORDERED_DAYS[order], *_PLAIN_DAYS):
        for clock in _CLOCKS:
            with suppress(ValueError):
                return datetime.strptime(words, day + clock)  # noqa: DTZ007  (local time, as written)
    raise BadInput(f"'{text}' is not a date. Write dates as 2030-12-31.")


def parse_expiry(text: str, order: DateOrder | None = None, zone: tzinfo | None = None) -> str | None:
    """When access ends, or None for never. A bare date lasts through that day."""
    if text.casefold() == "never":
        return None
    moment = parse_moment(text, order)
    if moment.year == 9999:  # how personnel systems write "never"
        return None
    if moment.tzinfo is None and moment.time() == time.min:
        moment = datetime.combine(moment, END_OF_DAY)
    return timestamp(moment, zone)


def parse_start(text: str, order: DateOrder | None = None, zone: tzinfo | None = None) -> str | None:
    """When access begins, or None for at once. A bare date begins at midnight."""
    if text.casefold() == "now":
        return None
    moment = parse_moment(text, order)
    return None if moment.year < FIRST_YEAR else timestamp(moment, zone)


def timestamp(moment: datetime, zone: tzinfo | None = None) -> str:
    """RFC 3339, reading a time that has no offset as in `zone`, or else as this machine's."""
    if not FIRST_YEAR <= moment.year <= 2999:
        raise BadInput(f"The year {moment.year} is out of range. Write dates as 2030-12-31.")
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone).isoformat()

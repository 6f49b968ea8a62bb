"""Names of people, doors and groups, as they are typed."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import count

# Letters that Unicode does not take apart into a plain one and an accent.
_PLAIN = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", **dict(zip("øłđðħıŧ", "olddhit", strict=True))})
_SILENT = re.compile("[\u0300-\u036f'’ʼ]")  # the accents of Latin, Greek and Cyrillic, and apostrophes


def folded(name: str) -> str:
    """Case, outer spaces, invisible marks and Unicode form make no difference."""
    if name.isascii():  # as most are, in a list of thousands
        return name.lower().strip()
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()).strip()


def searchable(text: str) -> str:
    """Its words, folded, with no accents or punctuation."""
    plain = _SILENT.sub("", unicodedata.normalize("NFD", folded(text))).translate(_PLAIN)
    spaced = (" " if unicodedata.category(character)[0] == "P" else character for character in plain)
    return " ".join(unicodedata.normalize("NFC", "".join(spaced)).split())


def nearest(name: str, names: Iterable[str]) -> str | None:
    """The one that was most likely meant, if any is near."""
    by_key = {searchable(other): other for other in names}
    return next((by_key[key] for key in get_close_matches(searchable(name), by_key, n=1)), None)


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, or if it is taken, the first of 'name (2)', 'name (3)' and so on that is not."""
    keys = set(map(folded, taken))
    tries = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in tries if folded(candidate) not in keys)


def several(text: str, separators: str) -> list[str]:
    """The names in a list such as 'staff, cleaners'."""
    return [part.strip() for part in re.split(f"[{separators}]", text) if part.strip()]

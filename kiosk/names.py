"""Names of people, doors and groups, as they are typed."""

import re
import unicodedata


def folded(name: str) -> str:
    """As on the server, case, outer spaces, invisible marks and Unicode form make no difference."""
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()).strip()


def several(text: str, separators: str) -> list[str]:
    """The names in a list such as 'staff, cleaners'."""
    return [part.strip() for part in re.split(f"[{separators}]", text) if part.strip()]

"""Photos and fields that come as text. This is slow work, for a thread."""

import base64
import io
import json
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import islice
from typing import IO

from app.faces import MAX_PHOTO_BYTES
from app.problems import Problem

GROWTH = 1.5  # base64 adds a third, and line breaks and JSON's escapes add more
MAX_STRINGS = 1000
MAX_OUTLINE = 2**16  # bytes of JSON outside its strings

_CHUNK = 2**20
_DATA_URI = re.compile(r"\s*data:[^,]{0,200};base64,", re.IGNORECASE)
_TO_STANDARD = bytes.maketrans(b"-_", b"+/")


def invalid(field: str, message: str) -> Problem:
    """In the shape of any other field's mistake."""
    mistakes = [{"field": field, "message": message}]
    return Problem(422, "invalid_request", f"{field}: {message}", errors=mistakes)


def require_room(length: int) -> None:
    """Refuse a text that is too long for any photo, before it fills the memory."""
    if length > GROWTH * MAX_PHOTO_BYTES:
        raise Problem(413, "too_large", f"A photo is over {MAX_PHOTO_BYTES >> 20} MiB. Send a smaller one.")


def from_base64(field: str, text: str) -> bytes:
    """Plain or as a data URI, in either alphabet, with or without line breaks and padding."""
    prefix = _DATA_URI.match(text)
    try:
        digits = text[prefix.end() if prefix else 0 :].encode("ascii").translate(_TO_STANDARD, b"= \t\r\n")
        # In pieces, since one long call would hold the GIL, and with it the event loop.
        pieces = (digits[start : start + _CHUNK] for start in range(0, len(digits), _CHUNK))
        return b"".join(base64.b64decode(each + b"=" * (-len(each) % 4), validate=True) for each in pieces)
    except ValueError:
        raise invalid(
            field,
            "this is not base64. Send the photo's own bytes, their base64, or a data URI. "
            "The server never fetches a path or a URL. With curl -F, put @ before the file's name",
        ) from None


def json_fields(file: IO[bytes], names: Collection[str], lists: Collection[str]) -> Iterator[tuple[str, str]]:
    """A JSON object as the fields of a form. It may be huge, so its strings are read one at a time."""
    try:
        outline, strings = _outline(file)
        fields = json.loads(outline, parse_int=Decimal, parse_float=Decimal)
        if not isinstance(fields, dict):
            raise invalid("body", f"send a JSON object, with the fields {', '.join(names)}")
        for key, given in fields.items():
            name = _string(file, strings[int(key)])
            if name not in names:
                raise invalid(name[:100], f"there is no such field. Use {', '.join(names)}")
            for value in given if name in lists and isinstance(given, list) else [given]:
                if isinstance(value, str):
                    yield name, _string(file, strings[int(value)])
                elif isinstance(value, bool | Decimal):
                    yield name, str(value)
                elif value is not None:
                    raise invalid(name, "send a list of strings" if name in lists else "send one value")
    except (ValueError, ArithmeticError, RecursionError):
        raise invalid("body", "this is not valid JSON in UTF-8") from None


def _outline(file: IO[bytes]) -> tuple[str, list[range]]:
    """The JSON with each string replaced by its number, and where in the file those strings are."""
    quotes = list(islice(_quotes(file), 2 * MAX_STRINGS + 1))
    strings = [range(first, last + 1) for first, last in zip(quotes[::2], quotes[1::2], strict=False)]
    starts = [0, *(string.stop for string in strings)]
    stops = [*(string.start for string in strings), file.seek(0, io.SEEK_END)]
    gaps = list(map(range, starts, stops))
    if len(quotes) > 2 * MAX_STRINGS or sum(map(len, gaps)) > MAX_OUTLINE:
        raise invalid("body", f"this is cut off, or has too many values. Send fewer than {MAX_STRINGS}")
    outline = b"".join(b'%s"%d"' % (_read(file, gap), number) for number, gap in enumerate(gaps[:-1]))
    return (outline + _read(file, gaps[-1])).decode("utf-8-sig"), strings


def _quotes(file: IO[bytes]) -> Iterator[int]:
    """Where strings begin and end."""
    while chunk := file.read(_CHUNK):
        start = file.tell() - len(chunk)
        unescaped = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        if unescaped.endswith(b"\\"):
            file.read(1)
        yield from (start + quote.start() for quote in re.finditer(b'"', unescaped))


def _string(file: IO[bytes], place: range) -> str:
    require_room(len(place))
    text: str = json.loads(_read(file, place).decode())
    return text


def _read(file: IO[bytes], place: range) -> bytes:
    file.seek(place.start)
    return file.read(len(place))

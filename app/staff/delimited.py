"""A CSV file, as rows of text."""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO

from kiosk.answers import Question
from kiosk.errors import BadInput
from kiosk.questions import Unclear

SEPARATORS = ",;\t|"
_WHICH_ENCODING = Question(option="encoding", about=[], choices=["cp1252", "cp1250", "cp1251", "shift_jis"])


@dataclass(frozen=True)
class Delimited:
    name: str
    text: str
    separator: str

    def rows(self, *, strict: bool) -> Iterator[list[str]]:
        file = StringIO(self.text, newline="")
        number = 1
        try:
            for cells in csv.reader(file, delimiter=self.separator, skipinitialspace=True, strict=strict):
                yield cells
                number += 1
        except csv.Error as error:
            cause = f"a quotation mark is out of place ({error})."
            raise BadInput(f"{self.name}, row {number}: {cause}") from None


def read_delimited(name: str, data: bytes, encoding: str | None) -> list[Delimited]:
    """The file with each separator that it may have."""
    text, separators = _decoded(name, data, encoding), SEPARATORS
    if declared := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]\n?', text, re.IGNORECASE):
        text, separators = text[declared.end() :], declared[1]
    return [Delimited(name, text, separator) for separator in separators]


def _decoded(name: str, data: bytes, encoding: str | None) -> str:
    encoding = encoding or ("utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8")
    advice = "Save it as .xlsx or 'CSV UTF-8'."
    try:
        if codecs.lookup(encoding).name in ("punycode", "idna"):  # for host names, and slow on a file
            raise LookupError
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        row = len(data[: error.start + 1].splitlines())
        raise Unclear(f"{name}, row {row}: the text is not {encoding}. {advice}", _WHICH_ENCODING) from None
    except (LookupError, ValueError):
        raise BadInput(f"'{encoding}' is not an encoding. Try utf-8, cp1252 or shift_jis.") from None
    if "\0" in text:
        cause = f"{name} holds zero bytes, so it is not {encoding} text. {advice}"
        raise Unclear(cause, Question(option="encoding", about=[], choices=["utf-16-le", "utf-16-be"]))
    return text.lstrip("\ufeff")

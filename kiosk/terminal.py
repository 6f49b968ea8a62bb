"""Output for a terminal. Names come from users, so no control character in them is passed on."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

import click

Item = TypeVar("Item")

# C0 and C1 controls, line separators, marks that reorder text, and undecodable bytes of file names.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(line: str) -> None:
    """A result, on standard output."""
    click.echo(printable(line))


def note(line: str) -> None:
    """A remark for a person, on standard error."""
    click.echo(printable(line), err=True)


def say_json(value: object) -> None:
    click.echo(json.dumps(value))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    _say_aligned([[title.upper() for title in header], *rows])


def say_fields(fields: Mapping[str, object]) -> None:
    _say_aligned([name.replace("_", " "), value] for name, value in fields.items())


def with_progress(items: Iterable[Item], length: int, label: str) -> Iterator[Item]:
    with click.progressbar(items, length, label, show_pos=True, file=sys.stderr) as bar:
        yield from bar


def local_time(timestamp: str | None) -> str | None:
    return timestamp and f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M:%S}"


def count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def headcount(people: int) -> str:
    return count(people, "person", "people")


def as_text(value: object) -> str:
    match value:
        case None | [] | "":
            return "-"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.3g}"
        case list():
            return ", ".join(map(as_text, value))
        case dict():
            return ", ".join(f"{name} {as_text(part)}" for name, part in value.items()) or "-"
        case _:
            return str(value)


def _say_aligned(rows: Iterable[Sequence[object]]) -> None:
    lines = [[printable(as_text(value)) for value in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        click.echo("  ".join(padded).rstrip())


def _width(text: str) -> int:
    """Terminal cells: two for a Chinese or Japanese character, none for a combining accent."""
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)

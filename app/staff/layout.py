"""Which column each title of a table's header stands for."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from kiosk.answers import Question
from kiosk.names import folded

MAX_TITLES_ASKED = 100
IGNORED = "ignored"


@dataclass(frozen=True)
class Heading:
    title: str  # "column 3", if the sheet gives none
    column: str | None
    is_chosen: bool  # by the user


@dataclass(frozen=True)
class Layout:
    """The columns that a table may have."""

    titles: Mapping[str, str]  # a pattern for each one's other titles, without case, spaces or punctuation
    required: Collection[str]
    repeatable: Collection[str] = ()
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # the column to take for one that is missing
    chosen: Mapping[str, str] = field(default_factory=dict)  # the column that the user gave for a title

    def headings(self, titles: Sequence[str]) -> list[Heading]:
        chosen = {_spoken(title): column for title, column in self.chosen.items()}
        header = [self._heading(title or f"column {n}", chosen) for n, title in enumerate(titles, 1)]
        for missing, other in self.stand_ins.items():
            columns = [heading.column for heading in header]
            if missing not in columns and other in columns:
                first = header[columns.index(other)]
                header[columns.index(other)] = Heading(first.title, missing, first.is_chosen)
        return header

    def _heading(self, title: str, chosen: Mapping[str, str]) -> Heading:
        title = " ".join(title.split())
        if column := chosen.get(_spoken(title)):
            return Heading(title, column, is_chosen=True)
        plain = _plain(title)
        for name, others in self.titles.items():
            if re.fullmatch(f"{name.replace(' ', '')}|{others}", plain):
                return Heading(title, name, is_chosen=False)
        return Heading(title, None, is_chosen=False)


def which_columns(titles: Sequence[str], layout: Layout) -> Question:
    return Question(option="columns", about=list(titles[:MAX_TITLES_ASKED]), choices=list(layout.titles))


def _spoken(title: str) -> str:
    return " ".join(folded(title).split())


def _plain(title: str) -> str:
    """'Expiry_Date (optional)' -> 'expirydate'"""
    return re.sub(r"\([^()]*\)|[\W_]", "", title.casefold())

"""The people whom one command acts on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click

from kiosk.answers import Subject
from kiosk.client import PEOPLE_AT_ONCE, Client
from kiosk.commands.common import confirm, stacked, yes_option
from kiosk.commands.lookup import find_subject
from kiosk.terminal import headcount, say_table

selection_options = stacked(
    click.argument("subjects", nargs=-1),
    click.option("--group", metavar="NAME", help="Everybody in this group. It asks first."),
    yes_option,
)


@dataclass(frozen=True)
class Selection:
    people: list[Subject]

    @classmethod
    def of(cls, client: Client, subjects: Sequence[str], group: str | None) -> "Selection":
        if bool(subjects) == (group is not None):
            raise click.UsageError("Name one or more SUBJECTS, or else a --group.")
        if group is None:
            found = [find_subject(client, subject) for subject in subjects]
        elif not (group.strip() and (found := list(client.subjects(group=group)))):
            raise click.UsageError(f"Nobody is in the group {group!r}.")
        return cls(list({person["subject_id"]: person for person in found}.values()))

    def __str__(self) -> str:
        return self.people[0]["subject"] if len(self.people) == 1 else headcount(len(self.people))

    def confirm(self, question: str, yes: bool) -> None:
        if not yes and len(self.people) > 1:
            say_table(["subject", "name"], ([one["subject"], one["display_name"]] for one in self.people))
        confirm(question, yes)

    def batches(self) -> Iterator[list[str]]:
        """Their ids, as many at a time as the server takes."""
        for start in range(0, len(self.people), PEOPLE_AT_ONCE):
            yield [person["subject_id"] for person in self.people[start : start + PEOPLE_AT_ONCE]]

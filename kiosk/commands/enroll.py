"""`rdlrr enroll`"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import click

from kiosk.answers import Subject
from kiosk.commands.common import EXISTING_FILE, EXISTING_FOLDER, connect, connection_options, encoding_option
from kiosk.dates import DateOrder
from kiosk.enrolment import (
    Person,
    PhotoSource,
    Receipt,
    changes,
    enroll_everyone,
    enrolled_people,
    wait_for_training,
)
from kiosk.errors import BadInput
from kiosk.files import photos_by_person, read_photo
from kiosk.names import folded
from kiosk.staff_list import read_staff_list
from kiosk.terminal import count, local_time, note, say, say_table, with_progress


@click.command("enroll")
@click.argument("folder", type=EXISTING_FOLDER, required=False)
@click.option("--csv", "staff_list", type=EXISTING_FILE, help="A staff list, whose photos are in FOLDER.")
@encoding_option
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How the list means 01/02/2030.")
@click.option("--preview", "--dry-run", is_flag=True, help="Show what would be sent, and change nothing.")
@click.option("--force", is_flag=True, help="Enrol a face that seems to be somebody else's.")
@click.option("--wait", is_flag=True, help="Return when training has finished.")
@connection_options
def command(
    folder: Path | None,
    staff_list: Path | None,
    encoding: str | None,
    date_order: DateOrder | None,
    preview: bool,
    force: bool,
    wait: bool,
) -> None:
    """Enrol the people in FOLDER, which holds a subfolder of photos for each.

    With --csv, FOLDER holds the photos that the list names, and is the list's own folder by default.
    Running it again changes nothing. It exits with 1 if somebody could not be enrolled.
    """
    if staff_list:
        people = _from_staff_list(staff_list, folder or staff_list.parent, encoding, date_order)
    elif folder:
        people = _from_folder(folder)
    else:
        raise click.UsageError("Name a FOLDER of people, or a staff list with --csv.")

    client = connect()
    if preview:
        _preview(people, enrolled_people(client))
        return
    receipts = list(with_progress(enroll_everyone(client, people, force=force), len(people), "Enrolling"))
    _summarise(receipts)
    if wait:
        say(f"Model version {wait_for_training(client)['version']} is ready.")
    if not all(receipt.enrolled for receipt in receipts):
        raise SystemExit(1)


def _from_folder(folder: Path) -> list[Person]:
    return [
        Person(subject, [PhotoSource(path.name, partial(read_photo, path)) for path in paths])
        for subject, paths in photos_by_person(folder).items()
    ]


def _from_staff_list(path: Path, folder: Path, encoding: str | None, order: DateOrder | None) -> list[Person]:
    staff = read_staff_list(path, folder, encoding, order)
    for title in staff.ignored_titles:
        note(f"Ignoring the column '{title}'.")
    for subject in staff.without_consent:
        note(f"Skipping {subject}, who has not consented. If they are enrolled, use `rdlrr subjects erase`.")
    return staff.people


def _preview(people: Sequence[Person], known: Mapping[str, Subject]) -> None:
    say_table(
        ["subject", "name", "expires", "consent", "groups", "photos", "plan"],
        (
            [
                person.subject,
                person.details.get("display_name"),
                local_time(person.details.get("expires_at")),
                person.details.get("consent"),
                person.details.get("groups"),
                len(person.photos),
                _plan(person, known.get(folded(person.subject))),
            ]
            for person in people
        ),
    )
    for person in people:
        for photo in person.photos:
            try:
                photo.load()
            except BadInput as error:
                say(f"{person.subject}, {photo.name}: {error}")
    say("Nothing was changed. The faces in the photos are checked when they are enrolled.")


def _plan(person: Person, stored: Subject | None) -> str:
    if stored is None:
        return "enrol"
    changed = changes(person.details, stored)
    return f"update {', '.join(changed)}" if changed else "already enrolled"


def _summarise(receipts: Sequence[Receipt]) -> None:
    for receipt in receipts:
        for photo, code, detail in receipt.refusals:
            say(f"Refused {receipt.subject}, {photo or 'all photos'}: {detail} ({code})")
        for other in sorted(receipt.too_close):
            say(f"Warning: {receipt.subject} and {other} look too alike to be told apart.")
    left_out = [receipt.subject for receipt in receipts if not receipt.enrolled]
    if left_out:
        say(f"Not enrolled: {', '.join(left_out)}")
    new = sum(receipt.is_new and receipt.enrolled for receipt in receipts)
    updated = sum(not receipt.is_new and (receipt.updated or receipt.added > 0) for receipt in receipts)
    unchanged = len(receipts) - new - updated - len(left_out)
    say(
        f"{count(len(receipts), 'person', 'people')}: {new} new, {updated} updated, {unchanged} unchanged,"
        f" {len(left_out)} not enrolled."
    )
    say(
        f"{count(sum(receipt.added for receipt in receipts), 'photo')} added,"
        f" {sum(receipt.already_there for receipt in receipts)} already there,"
        f" {count(sum(len(receipt.refusals) for receipt in receipts), 'refusal')}."
    )

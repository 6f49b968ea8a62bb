"""`rdlrr enroll`"""

from collections.abc import Collection, Mapping, Sequence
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
from kiosk.staff_columns import COLUMNS, IGNORED
from kiosk.staff_list import MEANINGS, read_staff_list
from kiosk.terminal import count, local_time, note, say, say_table, with_progress


def _pairs(
    allowed: Collection[str], _: click.Context, __: click.Parameter, given: Sequence[str]
) -> dict[str, str]:
    pairs = {}
    for pair in given:
        text, equals, meaning = pair.rpartition("=")
        pairs[text] = folded(meaning)
        if not equals or pairs[text] not in allowed:
            raise click.BadParameter(f"{pair!r} must end with = and one of: {', '.join(allowed)}.")
    return pairs


@click.command("enroll")
@click.argument("folder", type=EXISTING_FOLDER, required=False)
@click.option("--csv", "staff_list", type=EXISTING_FILE, help="A staff list, whose photos are in FOLDER.")
@encoding_option
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How the list means 01/02/2030.")
@click.option(
    "--column",
    "columns",
    metavar="TITLE=COLUMN",
    multiple=True,
    callback=partial(_pairs, COLUMNS),
    help="What a column of the list is, as in Austritt=expiry.",
)
@click.option("--ignore", metavar="TITLE", multiple=True, help="A column of the list to leave out.")
@click.option(
    "--means",
    "meanings",
    metavar="WORD=MEANING",
    multiple=True,
    callback=partial(_pairs, MEANINGS),
    help="What a consent (yes, no) or a status (active, inactive) means, as in blank=no.",
)
@click.option("--preview", "--dry-run", is_flag=True, help="Show what would be sent, and change nothing.")
@click.option("--force", is_flag=True, help="Enrol a face that seems to be somebody else's.")
@click.option("--wait", is_flag=True, help="Return when training has finished.")
@connection_options
def command(
    folder: Path | None,
    staff_list: Path | None,
    encoding: str | None,
    date_order: DateOrder | None,
    columns: dict[str, str],
    ignore: Sequence[str],
    meanings: dict[str, str],
    preview: bool,
    force: bool,
    wait: bool,
) -> None:
    """Enrol the people in FOLDER, which holds a subfolder of photos for each.

    With --csv, FOLDER holds the photos that the list names, and is the list's own folder by default.
    Running it again changes nothing. It exits with 1 if somebody could not be enrolled or changed.
    """
    if staff_list:
        columns |= dict.fromkeys(ignore, IGNORED)
        staff = read_staff_list(
            staff_list, folder or staff_list.parent, encoding, date_order, columns, meanings
        )
        for title in staff.ignored_titles:
            note(f"Ignoring the column '{title}'.")
        people = staff.people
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
    if any(receipt.failed for receipt in receipts):
        raise SystemExit(1)


def _from_folder(folder: Path) -> list[Person]:
    return [
        Person(subject, [PhotoSource(path.name, partial(read_photo, path)) for path in paths])
        for subject, paths in photos_by_person(folder).items()
    ]


def _preview(people: Sequence[Person], known: Mapping[str, Subject]) -> None:
    say_table(
        ["subject", "name", "starts", "expires", "consent", "groups", "photos", "plan"],
        (
            [
                person.subject,
                person.details.get("display_name"),
                local_time(person.details.get("starts_at")),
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
        for photo in [] if person.objection(known.get(folded(person.subject))) else person.photos:
            try:
                photo.load()
            except BadInput as error:
                say(f"{person.subject}, {photo.name}: {error}")
    say("Nothing was changed. The faces in the photos are checked when they are enrolled.")


def _plan(person: Person, stored: Subject | None) -> str:
    objection = person.objection(stored)
    if stored is None:
        return f"skip: {objection}" if objection else "enrol"
    changed = changes(person, stored)
    plan = f"update {', '.join(changed)}" if changed else "already enrolled"
    return f"{plan}; shut out: {objection}" if objection else plan


def _summarise(receipts: Sequence[Receipt]) -> None:
    for receipt in receipts:
        if receipt.objection and not receipt.update_refused:
            say(f"{'Skipped' if receipt.is_new else 'Shut out'}: {receipt.subject} {receipt.objection}.")
        for what, code, detail in receipt.refusals:
            say(f"Refused {receipt.subject}, {what or 'all photos'}: {detail} ({code})")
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

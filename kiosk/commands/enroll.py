"""`rdlrr enroll`"""

import sys
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast, get_args

import click

from kiosk.answers import ListColumn, ListMeaning, ListOptions, ListPlan, ListStep
from kiosk.client import Client
from kiosk.commands.common import (
    EXISTING_FILE,
    EXISTING_FOLDER,
    confirm,
    connect,
    connection_options,
    encoding_option,
    yes_option,
)
from kiosk.commands.enroll_report import (
    say_leavers,
    say_notes,
    say_receipts,
    say_steps,
    say_totals,
    warn_about,
)
from kiosk.dates import DateOrder
from kiosk.enrolment import Person, PhotoSource, Receipt, enroll_everyone, wait_for_training
from kiosk.errors import RdlrrError
from kiosk.files import photos_by_person, read_photo
from kiosk.names import folded
from kiosk.staff_list import StaffList
from kiosk.terminal import headcount, say, say_table, with_progress


def _pairs(
    allowed: Collection[str], _: click.Context, __: click.Parameter, given: Sequence[str]
) -> dict[str, str]:
    pairs = {}
    for pair in given:
        text, equals, meaning = pair.rpartition("=")
        # 'badge' for 'badges' and 'group' for 'groups', since one column holds one of them
        pairs[text] = next(
            (each for each in allowed if folded(meaning) in (each, each.removesuffix("s"))), ""
        )
        if not (equals and pairs[text]):
            raise click.BadParameter(f"{pair!r} must end with = and one of: {', '.join(allowed)}.")
    return pairs


@click.command("enroll")
@click.argument("folder", type=EXISTING_FOLDER, required=False)
@click.option(
    "--csv", "path", type=EXISTING_FILE, help="A staff list, as CSV or .xlsx. Its photos are in FOLDER."
)
@click.option("--sheet", metavar="TITLE", help="Which sheet of a workbook holds the list.")
@encoding_option
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How the list means 01/02/2030.")
@click.option(
    "--column",
    "columns",
    metavar="TITLE=COLUMN",
    multiple=True,
    callback=partial(_pairs, get_args(ListColumn)),
    help="What a column of the list is, as in Austritt=expiry or Shift=groups.",
)
@click.option("--ignore", metavar="TITLE", multiple=True, help="A column of the list to leave out.")
@click.option(
    "--means",
    "meanings",
    metavar="WORD=MEANING",
    multiple=True,
    callback=partial(_pairs, get_args(ListMeaning)),
    help="What a consent (yes, no) or a status (active, inactive) means, as in blank=no.",
)
@click.option("--sync", is_flag=True, help="Suspend whoever an earlier list named and this one lacks.")
@click.option("--max-leavers", type=click.IntRange(0), metavar="N", help="Let --sync suspend up to so many.")
@click.option("--list-name", "name", metavar="NAME", help="If you keep several lists. [default: staff]")
@click.option("--newest", is_flag=True, help="Take the list as the newest, though it seems old.")
@click.option("--bring-back", metavar="SUBJECT", multiple=True, help="Enrol somebody who was erased again.")
@click.option("--preview", "--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--force", is_flag=True, help="Enrol a face that seems to be somebody else's.")
@click.option("--wait", is_flag=True, help="Return when training has finished.")
@yes_option
@connection_options
def command(
    folder: Path | None,
    path: Path | None,
    ignore: Sequence[str],
    preview: bool,
    force: bool,
    wait: bool,
    yes: bool,
    **list_options: Any,
) -> None:
    """Enrol the people in FOLDER, which holds a subfolder of photos for each.

    With --csv, FOLDER holds the photos that the list names, and is the list's own folder by default.
    Running it again changes nothing. It exits with 1 if somebody could not be enrolled or changed.
    A refused photo or person stops nobody else. A fault in a list stops it before anything changes.

    \b
    A list's columns, with some of their other titles. Only subject is needed:
      subject        ID, staff number, employee no. Leading zeros are kept
      display name   Name, full name; or first name and last name
      badges         Badge no, card number. With ; between them. none or lost
                     takes them away; 0, - and n/a are blank. It is also the
                     subject, if there is no other
      photo          Picture, file name. With ; between them. Case and suffix
                     may differ. none adds somebody for badge and PIN alone
      start          Start date, hire date, valid from
      expiry         Valid until, end date, leaving date. A date, or never
      consent        Biometric consent, consent date. A clear yes or no
      status         Active. active or yes; inactive, left or terminated
      groups         Group, access groups. With , or ; between them

    In a title, case, spaces, punctuation and a hint in brackets make no difference. Of several columns for
    the start, expiry or status, the strictest holds. Rows with the same subject are one person, and must
    agree. A badge passes to another person only if the list gives its holder a different one.

    New photos of known people are added. A file with the name and size of one that was sent before is not
    sent again, so a deleted photo stays deleted. Nothing outside FOLDER is read.

    A list has at most 50,000 rows and 16 MiB, and may begin with up to 20 title rows. A workbook's numbers
    are read as the sheet shows them. Formulas give their saved results, and a merged cell holds for each of
    its rows. Hidden rows are read, but hidden sheets are not. Unpacked and without its pictures, a workbook
    may hold 32 MiB and 2,000,000 cells. Save an .xls file as .xlsx first. A CSV file may use commas,
    semicolons, tabs or |, and begin with a sep= line.

    Dates may be written 2030-12-31, 31 Dec 2030, 31.12.2030 or 12/31/2030. 01/02/2030 needs --date-order,
    unless other dates prove the order; 01/02/30 always does. An expiry with no time, or with 00:00, lasts
    through that day in the site's time zone. The year 9999 means never.

    Harmless columns, such as e-mail, are ignored. Any other stops the import, and so does a blank or unclear
    consent or status. A list never undoes a suspension or a refusal of consent, and an old list only takes
    access away. The preview names everybody from whom something is held back.

    --sync leaves alone people whom no list has named. From a small list, it may suspend five people or half,
    whichever is fewer, and otherwise a tenth. A person belongs to the last list that named them. A list is
    old if it was saved before one that has since named the same people; a copy is as old as its original. A
    group or date that was tightened by hand holds until a list agrees with it. While a list shows a removed
    badge, that person's badges stay as they are.
    """
    list_options["columns"] |= dict.fromkeys(ignore, "ignored")
    options = cast(ListOptions, {name: value for name, value in list_options.items() if value is not None})
    if not path and (list_options["sync"] or not folder):
        raise click.UsageError("Name a FOLDER of people, or a staff list with --csv, which --sync needs.")
    client = connect()
    if path:
        staff = StaffList(client, path, folder or path.parent, options)
        succeeded = _preview_list(staff) if preview else _import_list(client, staff, force, yes)
    elif folder:
        people = _from_folder(client, folder)
        succeeded = _preview_folder(people) if preview else _import_folder(client, people, force)
    if preview:
        say("Nothing was changed. The faces in the photos are checked when they are enrolled.")
    elif wait:
        say(f"Model version {wait_for_training(client)['version']} is ready.")
    if not succeeded:
        raise SystemExit(1)


def _from_folder(client: Client, folder: Path) -> list[Person]:
    known = {folded(person["subject"]): person for person in client.subjects()}
    people = []
    for subject, paths in photos_by_person(folder).items():
        stored = known.get(folded(subject))
        if stored and stored["barred"] == "no_consent":
            say(f"Skipped {subject}: They have not consented.")
            continue
        photos = [PhotoSource(path.name, partial(read_photo, path)) for path in paths]
        people.append(Person(subject, photos, stored["subject_id"] if stored else None))
    return people


def _preview_folder(people: Sequence[Person]) -> bool:
    say_table(
        ["subject", "photos", "plan"],
        ([one.subject, len(one.photos), "already enrolled" if one.subject_id else "enrol"] for one in people),
    )
    return True


def _import_folder(client: Client, people: Sequence[Person], force: bool) -> bool:
    receipts = _send(client, people, force)
    say_totals(len(people), [], receipts)
    return all(receipt.enrolled for receipt in receipts)


def _preview_list(staff: StaffList) -> bool:
    plan = staff.preview()
    warn_about(plan)
    say_steps(plan)
    say_notes(plan["steps"])
    _check_leavers(plan)
    return True


def _import_list(client: Client, staff: StaffList, force: bool, yes: bool) -> bool:
    shown = staff.preview()
    warn_about(shown)
    _check_leavers(shown)
    is_script = not sys.stdin.isatty()  # which is told of these two, and not asked
    if shown["is_old"]:
        confirm("Import the old list?", yes or is_script)
    if any(group["nearest"] for group in shown["new_groups"]):
        confirm("Create the new groups?", yes or is_script)
    if shown["leavers"]:
        confirm(f"Suspend {headcount(len(shown['leavers']))}?", yes)
    plan = staff.carry_out(shown)
    say_notes(plan["steps"])
    receipts = _send(client, staff.with_photos(plan), force)
    say_totals(plan["people"], plan["steps"], receipts)
    if plan["leavers"]:
        say(f"Suspended {headcount(len(plan['leavers']))} whom the list lacks.")
    return all(receipt.enrolled for receipt in receipts) and not any(map(_has_failed, plan["steps"]))


def _check_leavers(plan: ListPlan) -> None:
    say_leavers(plan["leavers"])
    if plan["refusal"]:
        raise RdlrrError(f"{plan['refusal']} If so many have left, raise the limit with --max-leavers.")


def _has_failed(step: ListStep) -> bool:
    codes = {note["code"] for note in step["notes"]}
    return "refused" in codes or (step["action"] == "skip" and "missing_photo" in codes)


def _send(client: Client, people: Sequence[Person], force: bool) -> list[Receipt]:
    if not people:
        return []
    receipts = list(with_progress(enroll_everyone(client, people, force=force), len(people), "Enrolling"))
    say_receipts(receipts)
    return receipts

"""`rdlrr subjects`"""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Literal, Unpack

import click

from kiosk.answers import SharedChanges, Subject, SubjectChanges
from kiosk.client import Client
from kiosk.commands.common import NEW_FILE, ServerGroup, ask_secret, at_option, connect, json_option, stacked
from kiosk.commands.groups import check_new_groups
from kiosk.commands.lookup import find_named, find_subject
from kiosk.commands.selection import Selection, selection_options
from kiosk.dates import parse_expiry, parse_start
from kiosk.errors import BadInput
from kiosk.files import private_file
from kiosk.names import folded, several
from kiosk.terminal import count, local_time, note, say, say_fields, say_json, say_table


@click.group("subjects", cls=ServerGroup)
def command() -> None:
    """List, change and erase enrolled people. SUBJECT is a person's label or id."""


detail_options = stacked(
    click.option("--name", help="The display name."),
    click.option("--starts", metavar="DATE", help="The first day of access, as 2030-01-01, or 'now'."),
    click.option("--expires", metavar="DATE", help="The last day of access, as 2030-12-31, or 'never'."),
    click.option("--consent", help="A record of the person's consent. A refusal ends their access."),
    click.option("--groups", metavar="A,B", help="All their groups; '' leaves none."),
    click.option("--badges", metavar="A,B", help="All their card numbers; '' leaves none."),
)


@command.command("list")
@click.option("--search", metavar="TEXT", help="Only people whose subject, name or badge holds these words.")
@click.option("--group", metavar="NAME", help="Only people in this group.")
@click.option("--suspended/--not-suspended", default=None, help="Only people who are, or are not.")
@click.option("--expiring", metavar="DAYS", type=click.IntRange(1), help="Only access that ends so soon.")
@click.option("--order", type=click.Choice(["subject", "name"]), default="subject", show_default=True)
@json_option
def list_people(
    search: str | None,
    group: str | None,
    suspended: bool | None,
    expiring: int | None,
    order: Literal["subject", "name"],
    as_json: bool,
) -> None:
    """List people. This is the default."""
    people = list(
        connect().subjects(search, group=group, suspended=suspended, expires_within=expiring, order=order)
    )
    if as_json:
        say_json(people)
        return
    say_table(
        ["subject", "name", "photos", "groups", "badges", "expires", "suspended", "barred"],
        (
            [
                person["subject"],
                person["display_name"],
                person["images"],
                person["groups"],
                person["badges"],
                local_time(person["expires_at"]),
                person["suspended"],
                person["barred"],
            ]
            for person in people
        ),
    )


@command.command()
@click.argument("subject")
@json_option
def show(subject: str, as_json: bool) -> None:
    """Show one person, with the ids of their photos."""
    client = connect()
    person = client.subject(find_subject(client, subject)["subject_id"])
    if as_json:
        say_json(person)
    else:
        _describe(person)


@command.command()
@click.argument("subject")
@click.argument("new_subject")
def rename(subject: str, new_subject: str) -> None:
    """Give a person a new label."""
    _change(subject, subject=new_subject)


@command.command()
@click.argument("subject")
@detail_options
@click.option("--pin", is_flag=True, help="Give them a PIN, which is asked for.")
def add(subject: str, pin: bool, **options: str | None) -> None:
    """Add a person with no photo, who comes in by badge and PIN."""
    client = connect()
    person = _details(client, **options)
    person["subject"] = subject
    if pin:
        person["pin"] = ask_secret("The PIN")
    _describe(client.add_subject(**person))


@command.command("set")
@click.argument("subject")
@detail_options
def set_details(subject: str, **options: str | None) -> None:
    """Change a person's name, dates, consent, groups or badges."""
    if all(value is None for value in options.values()):
        raise click.UsageError("Say what to change.")
    _change(subject, **_details(connect(), **options))


@command.command("add-badge")
@click.argument("subject")
@click.argument("number")
def add_badge(subject: str, number: str) -> None:
    """Give a person one more badge.

    With no badge, their subject serves as one, unless that number is another's badge or was removed.
    """
    _change(subject, badges=[*find_subject(connect(), subject)["badges"], number])


@command.command("remove-badge")
@click.argument("subject")
@click.argument("number")
def remove_badge(subject: str, number: str) -> None:
    """Stop a lost badge from working."""
    client = connect()
    person = find_subject(client, subject)
    badges = person["badges"] or [person["subject"]]
    remaining = [badge for badge in badges if folded(badge) != folded(number)]
    if remaining == badges:
        raise BadInput(f"{subject} has no badge '{number}'. They have {', '.join(badges)}.")
    if not person["badges"]:  # their label served as one, and only a badge can be removed
        client.update_subject(person["subject_id"], badges=badges)
    _change(subject, badges=remaining)


@command.command("pin")
@click.argument("subject")
@click.option("--remove", is_flag=True, help="Take their PIN away.")
def set_pin(subject: str, remove: bool) -> None:
    """Give a person a PIN, which is asked for. This also frees one that wrong tries have locked.

    It has 4 to 12 digits, and one such as 1234 is refused. Groups, hours and dates hold as for a face.
    """
    _change(subject, pin=None if remove else ask_secret("The PIN"))


@command.command()
@click.argument("subject")
@at_option
@json_option
def why(subject: str, at: str | None, as_json: bool) -> None:
    """Say which doors a person can open now, and why not the others."""
    client = connect()
    rights = list(client.subject_rights(find_subject(client, subject)["subject_id"], at))
    if as_json:
        say_json(rights)
    else:
        say_table(["door", "opens by", "why not"], ([r["door_name"], r["by"], r["reason"]] for r in rights))


@command.command()
@selection_options
def suspend(subjects: Sequence[str], group: str | None, yes: bool) -> None:
    """Shut people out, and keep their photos."""
    _change_all("Suspend", "Suspended", subjects, group, yes, suspended=True)


@command.command()
@selection_options
def resume(subjects: Sequence[str], group: str | None, yes: bool) -> None:
    """End suspensions. It needs an admin key."""
    _change_all("Resume", "Resumed", subjects, group, yes, suspended=False)


@command.command()
@selection_options
@click.option("--add", default="", metavar="A,B", help="Groups to put them in.")
@click.option("--remove", default="", metavar="A,B", help="Groups to take them out of.")
def regroup(subjects: Sequence[str], group: str | None, yes: bool, add: str, remove: str) -> None:
    """Put people in groups or take them out. Their other groups stay."""
    if not (add or remove):
        raise click.UsageError("Give --add or --remove.")
    client, joining = connect(), several(add, ",")
    leaving = [find_named(client.groups(), name, "group")["name"] for name in several(remove, ",")]
    check_new_groups(client, joining)
    _change_all("Regroup", "Regrouped", subjects, group, yes, add_groups=joining, remove_groups=leaving)


@command.command("withdraw-consent")
@click.argument("subject")
def withdraw_consent(subject: str) -> None:
    """Record that a person no longer consents, which ends their access.

    The server reads any consent record. It knows English, and the word for no in many languages. A record
    must hold a word that it knows, or be only a date or a reference such as C-17. If the person agrees again,
    an admin writes a clear yes, such as "signed" and the date.
    """
    _change(subject, consent=f"withdrawn {date.today()}")  # noqa: DTZ011  (the local day)


@command.command()
@selection_options
@click.option("--photo", metavar="ID", help="Erase only this photo.")
def erase(subjects: Sequence[str], group: str | None, yes: bool, photo: str | None) -> None:
    """Erase people for good: their photos, their names and what the model learnt from them.

    The server then clears the database's files, after any backup that is under way. On PostgreSQL that needs
    free disk space of twice the database's size, and changes to people wait for it, except a suspension.
    Messages that still wait for a receiver go out without the name.
    """
    client = connect()
    chosen = Selection.of(client, subjects, group)
    if photo is not None and len(chosen.people) > 1:
        raise click.UsageError("With --photo, name one person.")
    photos = count(sum(person["images"] for person in chosen.people), "photo")
    what = f"one photo of {chosen}" if photo is not None else f"{chosen} and {photos}"
    chosen.confirm(f"Erase {what}?", yes)
    if photo is not None:
        client.erase_photo(chosen.people[0]["subject_id"], photo)
    else:
        for batch in chosen.batches():
            client.erase_subjects(batch)
    say(f"Erased {what}.")


@command.command()
@click.argument("subject")
@click.argument("file", type=NEW_FILE)
def export(subject: str, file: Path) -> None:
    """Write all that is held about a person to FILE, as a zip that they can read.

    Its index.html shows their details, consent, faces and events, with who looked at them. It has the same
    for programs, and their templates. A face that a door has kept is in it if it was recognised as theirs.
    One that only may be theirs is listed and left out.
    """
    client = connect()
    person = find_subject(client, subject)
    with private_file(file) as output:
        client.export_subject(person["subject_id"], output)
    note(f"Saved {file}. It holds their faces, and is not encrypted.")


def _details(
    client: Client,
    name: str | None,
    starts: str | None,
    expires: str | None,
    consent: str | None,
    groups: str | None,
    badges: str | None,
) -> SubjectChanges:
    changes = SubjectChanges()
    if name is not None:
        changes["display_name"] = name or None
    if starts is not None:
        changes["starts_at"] = parse_start(starts)
    if expires is not None:
        changes["expires_at"] = parse_expiry(expires)
    if consent is not None:
        changes["consent"] = consent or None
    if groups is not None:
        changes["groups"] = several(groups, ",")
        check_new_groups(client, changes["groups"])
    if badges is not None:
        changes["badges"] = several(badges, ",")
    return changes


def _change(label: str, **changes: Unpack[SubjectChanges]) -> None:
    client = connect()
    _describe(client.update_subject(find_subject(client, label)["subject_id"], **changes))


def _change_all(
    verb: str,
    done: str,
    subjects: Sequence[str],
    group: str | None,
    yes: bool,
    **changes: Unpack[SharedChanges],
) -> None:
    client = connect()
    chosen = Selection.of(client, subjects, group)
    chosen.confirm(f"{verb} {chosen}?", yes or group is None)
    for batch in chosen.batches():
        client.update_subjects(batch, **changes)
    if len(chosen.people) == 1:
        _describe(client.subject(chosen.people[0]["subject_id"]))
    else:
        say(f"{done} {chosen}.")


def _describe(person: Subject) -> None:
    fields = {name: value for name, value in person.items() if name != "photos"}
    say_fields(
        fields | {name: local_time(person[name]) for name in ("starts_at", "expires_at", "created_at")}
    )
    for photo in person.get("photos", []):
        say(f"photo {photo['id']}, added {local_time(photo['created_at'])}")

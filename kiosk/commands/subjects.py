"""`rdlrr subjects`"""

from datetime import date
from pathlib import Path
from typing import Unpack

import click

from kiosk.answers import Subject, SubjectChanges
from kiosk.commands.common import (
    NEW_FILE,
    ServerGroup,
    confirm,
    connect,
    find_subject,
    json_option,
    yes_option,
)
from kiosk.dates import parse_expiry, parse_start
from kiosk.files import private_file
from kiosk.names import several
from kiosk.terminal import count, local_time, note, say, say_fields, say_json, say_table


@click.group("subjects", cls=ServerGroup)
def command() -> None:
    """List, change and erase enrolled people. SUBJECT is a person's label or id."""


@command.command("list")
@click.option("--search", metavar="TEXT", help="Only people whose subject or name holds this.")
@json_option
def list_people(search: str | None, as_json: bool) -> None:
    """List people. This is the default."""
    people = list(connect().subjects(search))
    if as_json:
        say_json(people)
        return
    say_table(
        ["subject", "name", "photos", "groups", "expires", "suspended", "barred"],
        (
            [
                person["subject"],
                person["display_name"],
                person["images"],
                person["groups"],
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


@command.command("set")
@click.argument("subject")
@click.option("--name", help="The display name.")
@click.option("--starts", metavar="DATE", help="The first day of access, as 2030-01-01, or 'now'.")
@click.option("--expires", metavar="DATE", help="The last day of access, as 2030-12-31, or 'never'.")
@click.option("--consent", help="A record of the person's consent. A refusal ends their access.")
@click.option("--groups", metavar="A,B", help="Replaces their groups; '' leaves none.")
def set_details(
    subject: str,
    name: str | None,
    starts: str | None,
    expires: str | None,
    consent: str | None,
    groups: str | None,
) -> None:
    """Change a person's name, dates, consent or groups."""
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
    if not changes:
        raise click.UsageError("Say what to change.")
    _change(subject, **changes)


@command.command()
@click.argument("subject")
def suspend(subject: str) -> None:
    """Shut a person out, and keep their photos."""
    _change(subject, suspended=True)


@command.command()
@click.argument("subject")
def resume(subject: str) -> None:
    """End a suspension. It needs an admin key."""
    _change(subject, suspended=False)


@command.command("withdraw-consent")
@click.argument("subject")
def withdraw_consent(subject: str) -> None:
    """Record that a person no longer consents, which ends their access."""
    _change(subject, consent=f"withdrawn {date.today()}")  # noqa: DTZ011  (the local day)


@command.command()
@click.argument("subject")
@click.option("--photo", metavar="ID", help="Erase only this photo.")
@yes_option
def erase(subject: str, photo: str | None, yes: bool) -> None:
    """Erase a person for good: their photos, their name and what the model learnt from them."""
    client = connect()
    person = find_subject(client, subject)
    label = person["subject"]
    what = f"one photo of {label}" if photo is not None else f"{label} and {count(person['images'], 'photo')}"
    confirm(f"Erase {what}?", yes)
    if photo is not None:
        client.erase_photo(person["subject_id"], photo)
    else:
        client.erase_subject(person["subject_id"])
    say(f"Erased {what}.")


@command.command()
@click.argument("subject")
@click.argument("file", type=NEW_FILE)
def export(subject: str, file: Path) -> None:
    """Write all that is held about a person to FILE, as a zip that they can read."""
    client = connect()
    person = find_subject(client, subject)
    with private_file(file) as output:
        client.export_subject(person["subject_id"], output)
    note(f"Saved {file}. It holds their faces, and is not encrypted.")


def _change(label: str, **changes: Unpack[SubjectChanges]) -> None:
    client = connect()
    _describe(client.update_subject(find_subject(client, label)["subject_id"], **changes))


def _describe(person: Subject) -> None:
    fields = {name: value for name, value in person.items() if name != "photos"}
    say_fields(
        fields | {name: local_time(person[name]) for name in ("starts_at", "expires_at", "created_at")}
    )
    for photo in person.get("photos", []):
        say(f"photo {photo['id']}, added {local_time(photo['created_at'])}")

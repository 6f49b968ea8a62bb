"""`rdlrr denials`"""

from itertools import islice
from pathlib import Path

import click

from kiosk.answers import Enrolment, Event
from kiosk.commands.common import NEW_FILE, ServerGroup, confirm, connect, json_option, yes_option
from kiosk.commands.lookup import find_door, find_subject
from kiosk.files import private_file
from kiosk.terminal import local_time, note, say, say_json, say_table

event_argument = click.argument("event", type=click.IntRange(0))
force_option = click.option("--force", is_flag=True, help="Add a face that seems to be somebody else's.")


@click.group("denials", cls=ServerGroup)
def command() -> None:
    """See who may have been refused, and enrol their face. For admins. EVENT is a number from the list.

    A door with --keep-faces keeps its latest 500. One goes sooner when it is added to somebody, when the door
    stops keeping faces or is removed, when its event is deleted, and when a backup is restored. It also goes
    when a person whom it may show is erased or loses their photos. That is whoever was recognised; otherwise
    the nearest person, the badge's owner, and all who scored half the threshold.
    """


@command.command("list")
@click.option("--door", help="Only this door.")
@click.option("--subject", help="Only this person's, with their possible matches.")
@click.option("--limit", type=click.IntRange(1, 10**6), default=50, show_default=True)
@json_option
def list_denials(door: str | None, subject: str | None, limit: int, as_json: bool) -> None:
    """List denials, newest first. This is the default."""
    client = connect()
    found = client.audit(
        outcome="denied",
        door_id=door and find_door(client, door)["id"],
        subject_id=subject and find_subject(client, subject)["subject_id"],
        possible_matches=True,
    )
    events = list(islice(found, limit))
    if as_json:
        say_json(events)
        return
    say_table(
        ["event", "time", "door", "reason", "subject", "nearest", "score", "needs", "covered", "face"],
        map(_row, events),
    )


@command.command()
@event_argument
@click.argument("file", type=NEW_FILE)
def save(event: int, file: Path) -> None:
    """Write a denial's face to FILE, to look at it."""
    save_face(connect().denied_face(event), file)


@command.command()
@event_argument
@click.argument("subject")
@force_option
@yes_option
def add(event: int, subject: str, force: bool, yes: bool) -> None:
    """Add a denial's face to a person's photos. Look at it first: it will open their doors.

    It passes the checks of any enrolment, and must score three quarters of the threshold with them.
    """
    client = connect()
    person = find_subject(client, subject)
    confirm(f"Have you seen this face, and is it {person['display_name'] or person['subject']}?", yes)
    say_added(client.enroll_denied_face(event, person["subject_id"], force=force))


@command.command()
@event_argument
@yes_option
def erase(event: int, yes: bool) -> None:
    """Erase a denial's face now. Its event stays."""
    confirm(f"Erase the face of event {event}?", yes)
    connect().erase_denied_face(event)
    say("Erased.")


def save_face(face: bytes, file: Path) -> None:
    with private_file(file) as output:
        output.write(face)
    note(f"Saved {file}. It is not encrypted.")


def say_added(done: Enrolment) -> None:
    say(f"Added the face to {done['subject']}.")
    if done["too_close"]:
        note(f"They are now hard to tell from {', '.join(done['too_close_names'])}.")


def _row(event: Event) -> list[object]:
    covered = event["covered"]
    return [
        event["id"],
        local_time(event["at"]),
        event["door_name"],
        event["reason"],
        event["subject"],
        event["nearest_subject"],
        event["nearest_score"],
        event["threshold"],
        None if covered is None else f"{covered:.0%}",
        event["has_face"],
    ]

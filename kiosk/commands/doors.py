"""`rdlrr doors`"""

from pathlib import Path
from typing import Any

import click

from kiosk.answers import Door, DoorChanges, Hours
from kiosk.commands.common import (
    NEW_FILE,
    ServerGroup,
    at_option,
    confirm,
    connect,
    json_option,
    stacked,
    yes_option,
)
from kiosk.commands.denials import force_option, save_face, say_added
from kiosk.commands.endpoints import new_webhook, show_signing_secret, sign_in
from kiosk.commands.groups import check_new_groups
from kiosk.commands.lookup import find_door, find_subject
from kiosk.errors import RdlrrError
from kiosk.hours import ALWAYS, format_hours, parse_hours
from kiosk.names import folded, several
from kiosk.terminal import count, local_time, note, say, say_json, say_table


@click.group("doors", cls=ServerGroup)
def command() -> None:
    """Add, change, pair and open doors. DOOR is a door's name or id."""


door_options = stacked(
    click.option("--relay", metavar="URL", help="Open the lock by calling this address."),
    click.option("--method", type=click.Choice(["GET", "POST", "PUT"]), help="The relay's HTTP method."),
    click.option("--body", help="What to send to the relay."),
    click.option("--webhook", metavar="URL", help="Open the lock by a signed webhook."),
    click.option("--user", metavar="NAME", help="Sign in to the lock. Its password is asked for."),
    click.option(
        "--header",
        "headers",
        metavar="NAME[: VALUE]",
        multiple=True,
        help="Send this to the lock. A missing value is asked for. Repeatable.",
    ),
    click.option("--certificate", type=click.File("rb"), help="Trust this certificate of the lock alone."),
    click.option("--no-lock", is_flag=True, help="Have the server call nothing."),
    click.option("--groups", metavar="A,B", help="Admit only these groups; '' admits everybody."),
    click.option(
        "--hours",
        multiple=True,
        help="As 'mon-fri 08:00-18:00', or 'always'. 'hol' is any holiday. "
        "Hours that pass midnight belong to the day on which they begin. Repeatable.",
    ),
    click.option(
        "--group-hours",
        metavar="GROUP=HOURS",
        multiple=True,
        help="A group's own hours, as 'Night shift=mon-fri 22:00-06:00'. "
        "'GROUP=' gives it the door's again. Repeatable.",
    ),
    click.option("--challenge/--no-challenge", default=None, help="Ask for head turns. On at first."),
    click.option("--badge/--no-badge", default=None, help="Ask for a badge too. Off at first."),
    click.option("--pin/--no-pin", default=None, help="Take a badge and PIN for a face. Off at first."),
    click.option(
        "--keep-faces",
        metavar="DAYS",
        type=click.IntRange(0, 30),
        help="Keep the faces of its denials for so long. 0 at first.",
    ),
)


@command.command("list")
@json_option
def list_doors(as_json: bool) -> None:
    """List doors. This is the default."""
    doors = list(connect().doors())
    if as_json:
        say_json(doors)
    else:
        _describe(doors)


@command.command()
@click.argument("name")
@door_options
def add(name: str, **options: Any) -> None:
    """Add a door."""
    changes, client = _changes({}, name=name, **options), connect()
    check_new_groups(client, changes.get("groups", []))
    _describe([client.create_door(**changes)])
    show_signing_secret(changes.get("lock"))
    note("Next: `rdlrr doors pair DOOR`, or `rdlrr keys create NAME --role kiosk --door DOOR`.")


@command.command("set")
@click.argument("door")
@click.option("--name", help="A new name.")
@door_options
def set_door(door: str, **options: Any) -> None:
    """Change a door. What is not named stays as it is, but a lock is replaced as a whole."""
    client = connect()
    found = find_door(client, door)
    if not (changes := _changes(found["group_hours"], **options)):
        raise click.UsageError("Say what to change.")
    check_new_groups(client, changes.get("groups", []))
    _describe([client.update_door(found["id"], **changes)])
    show_signing_secret(changes.get("lock"))


@command.command()
@click.argument("door")
@at_option
@json_option
def who(door: str, at: str | None, as_json: bool) -> None:
    """List the people who can open a door now."""
    client = connect()
    rights = list(client.door_rights(find_door(client, door)["id"], at))
    if as_json:
        say_json(rights)
    else:
        say_table(["subject", "name", "by"], ([r["subject"], r["display_name"], r["by"]] for r in rights))


@command.command()
@click.argument("door")
def pair(door: str) -> None:
    """Print a link that turns a tablet into this door's kiosk."""
    client = connect()
    pairing = client.pair_door(find_door(client, door)["id"])
    say(pairing["url"])
    note(f"Open it on the tablet. It works once, until {local_time(pairing['expires_at'])}.")


@command.command("open")
@click.argument("door")
def open_door(door: str) -> None:
    """Open a door now."""
    client = connect()
    opening = client.open_door(find_door(client, door)["id"])
    if opening["lock"] == "none":
        raise RdlrrError("This door has no lock that the server can open. Give it a --relay or a --webhook.")
    if opening["lock"] == "failed":
        raise RdlrrError(f"The lock did not open: {opening['detail']}")
    say("Opened.")


@command.command()
@click.argument("door")
@click.option("--add-to", "subject", metavar="SUBJECT", help="Add the face to this person's photos.")
@click.option("--save", "file", type=NEW_FILE, help="Write the face to this file.")
@force_option
@yes_option
def capture(door: str, subject: str | None, file: Path | None, force: bool, yes: bool) -> None:
    """Take the face of the next person who looks at a door's camera."""
    if not (subject or file):
        raise click.UsageError("Say what to do with the face, with --add-to or --save.")
    client = connect()
    found, person = find_door(client, door), find_subject(client, subject) if subject else None
    if person:
        confirm(f"Is {person['display_name'] or person['subject']} alone at {found['name']} now?", yes)
    note("Waiting for somebody to look at the camera.")
    face = client.capture_face(found["id"])
    if file:
        save_face(face, file)
    if person:
        say_added(client.enroll(person["subject"], face, subject_id=person["subject_id"], force=force))


@command.command()
@click.argument("door")
@yes_option
def remove(door: str, yes: bool) -> None:
    """Remove a door. Its kiosks stop working."""
    client = connect()
    found = find_door(client, door)
    confirm(f"Remove {found['name']}?", yes)
    client.remove_door(found["id"])
    say(f"Removed {found['name']}.")


def _changes(
    own_hours: dict[str, list[Hours]],
    name: str | None,
    groups: str | None,
    hours: tuple[str, ...],
    group_hours: tuple[str, ...],
    challenge: bool | None,
    badge: bool | None,
    pin: bool | None,
    keep_faces: int | None,
    **lock_options: Any,
) -> DoorChanges:
    changes = _lock_change(**lock_options)
    if name is not None:
        changes["name"] = name
    if groups is not None:
        changes["groups"] = several(groups, ",")
    if hours:
        changes["hours"] = [] if hours == ("always",) else [parse_hours(text) for text in hours]
    if group_hours:
        changes["group_hours"] = _group_hours(group_hours, own_hours, changes.get("groups"))
    if challenge is not None:
        changes["challenge"] = challenge
    if badge is not None:
        changes["badge"] = badge
    if pin is not None:
        changes["pin"] = pin
    if keep_faces is not None:
        changes["keep_faces_days"] = keep_faces
    return changes


def _group_hours(
    texts: tuple[str, ...], before: dict[str, list[Hours]], groups: list[str] | None
) -> dict[str, list[Hours]]:
    """A group that is not named keeps its hours, if it stays at the door."""
    given: dict[str, list[Hours]] = {}
    spellings: dict[str, str] = {}
    for text in texts:
        name, _, hours = (part.strip() for part in text.rpartition("="))
        if not name:
            raise click.UsageError("Write --group-hours as 'Night shift=mon-fri 22:00-06:00'.")
        periods = given.setdefault(spellings.setdefault(folded(name), name), [])
        if hours:
            periods.append(ALWAYS if hours == "always" else parse_hours(hours))
    staying = set(map(folded, before if groups is None else groups)) - spellings.keys()
    kept = {name: periods for name, periods in before.items() if folded(name) in staying}
    return kept | {name: periods for name, periods in given.items() if periods}


def _lock_change(
    relay: str | None,
    method: str | None,
    body: str | None,
    webhook: str | None,
    no_lock: bool,
    **credentials: Any,
) -> DoorChanges:
    if bool(relay) + bool(webhook) + no_lock > 1:
        raise click.UsageError("Choose one of --relay, --webhook and --no-lock.")
    if relay:
        lock = {"kind": "http", "url": relay, "method": method or ("POST" if body else "GET")}
        return {"lock": lock | ({"body": body} if body else {}) | sign_in("lock", **credentials)}
    if method or body:
        raise click.UsageError("--method and --body go with --relay.")
    if webhook:
        return {"lock": new_webhook(webhook) | sign_in("lock", **credentials)}
    if any(credentials.values()):
        raise click.UsageError("--user, --header and --certificate go with --relay or --webhook.")
    return {"lock": None} if no_lock else {}


def _describe(doors: list[Door]) -> None:
    say_table(
        ["name", "lock", "groups", "hours", "challenge", "badge", "pin", "keeps faces", "last heartbeat"],
        (
            [
                door["name"],
                door["lock"] and door["lock"]["kind"],  # a relay's address may hold its password
                door["groups"] or "everybody",
                _hours_of(door),
                door["challenge"],
                door["badge"],
                door["pin"],
                count(days, "day") if (days := door["keep_faces_days"]) else False,
                local_time(door["last_heartbeat"]),
            ]
            for door in doors
        ),
    )


def _hours_of(door: Door) -> str:
    def text(hours: list[Hours]) -> str:
        return " and ".join(map(format_hours, hours)) or "always"

    own = [f"{name}: {text(hours)}" for name, hours in door["group_hours"].items()]
    if not own:
        return text(door["hours"])
    return "; ".join(own + [f"others: {text(door['hours'])}"] * (len(own) < len(door["groups"])))

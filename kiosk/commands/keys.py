"""`rdlrr keys`"""

from typing import get_args

import click

from kiosk.answers import Role
from kiosk.commands.common import ServerGroup, connect, json_option
from kiosk.commands.lookup import find_door, find_named
from kiosk.terminal import local_time, note, say, say_json, say_table


@click.group("keys", cls=ServerGroup)
def command() -> None:
    """List, create and revoke keys.

    A viewer sees no face, and only the end of a badge's number. An enroller may try a photo, and shut anybody
    out. Only an admin may:

    \b
      lift a suspension or a refusal of consent, or give a PIN;
      change a subject, by which a staff list gives groups and badges;
      loosen the dates, groups or badges that an admin has limited;
      enrol a face that looks like somebody else's;
      give a first photo to somebody in a reserved group.
    """


@command.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """List keys. This is the default."""
    client = connect()
    keys = list(client.keys())
    if as_json:
        say_json(keys)
        return
    doors = {door["id"]: door["name"] for door in client.doors()}
    say_table(
        ["name", "role", "door", "created", "expires", "revoked", "id"],
        (
            [
                key["name"],
                key["role"],
                doors.get(key["door_id"] or ""),
                local_time(key["created_at"]),
                local_time(key["expires_at"]),
                local_time(key["revoked_at"]),
                key["id"],
            ]
            for key in keys
        ),
    )


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice(get_args(Role)), required=True)
@click.option("--door", help="The door of a kiosk key. Without it, the key gets a new door with no lock.")
@json_option
def create(name: str, role: Role, door: str | None, as_json: bool) -> None:
    """Make a key and print it, this once."""
    client = connect()
    key = client.create_key(name, role, find_door(client, door)["id"] if door else None)
    if as_json:
        say_json(key)
    else:
        say(key["key"])
    note("Keep this key now: it can't be shown again.")


@command.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke a key at once, by its name or id."""
    client = connect()
    keys = client.keys()
    key = find_named((key for key in keys if not key["revoked_at"]), name, "key")
    client.revoke_key(key["id"])
    say(f"Revoked {key['name']}.")

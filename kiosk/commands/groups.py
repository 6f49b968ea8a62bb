"""`rdlrr groups`"""

import sys
from collections.abc import Iterable

import click

from kiosk.answers import Group
from kiosk.client import Client
from kiosk.commands.common import ServerGroup, confirm, connect, json_option, yes_option
from kiosk.commands.lookup import find_named
from kiosk.names import folded, nearest
from kiosk.terminal import headcount, note, say, say_json, say_table


@click.group("groups", cls=ServerGroup)
def command() -> None:
    """List, add, rename, reserve and remove groups. GROUP is a group's name or id."""


@command.command("list")
@json_option
def list_groups(as_json: bool) -> None:
    """List groups. This is the default."""
    groups = list(connect().groups())
    if as_json:
        say_json(groups)
    else:
        _describe(groups)


@command.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--reserved", is_flag=True, help="Only an admin may put people in it.")
def add(names: tuple[str, ...], reserved: bool) -> None:
    """Add groups."""
    client = connect()
    _describe([client.create_group(name, reserved=reserved) for name in names])


@command.command()
@click.argument("group")
@click.argument("new_name")
def rename(group: str, new_name: str) -> None:
    """Give a group a new name. Its people and its doors follow."""
    client = connect()
    _describe([client.update_group(_find(client, group)["id"], name=new_name)])


@command.command()
@click.argument("group")
@click.option("--undo", is_flag=True, help="Let enrollers put people in it again.")
def reserve(group: str, undo: bool) -> None:
    """Let only admins put people in a group."""
    client = connect()
    _describe([client.update_group(_find(client, group)["id"], reserved=not undo)])


@command.command()
@click.argument("group")
@yes_option
def remove(group: str, yes: bool) -> None:
    """Remove a group that no door lists. Its people leave it."""
    client = connect()
    found = _find(client, group)
    confirm(f"Remove {found['name']}, which has {headcount(found['people'])}?", yes)
    client.remove_group(found["id"])
    say(f"Removed {found['name']}.")


def check_new_groups(client: Client, names: Iterable[str]) -> None:
    """A slip in a name makes a group that no door admits. So a person is asked, and a script is told."""
    known = [group["name"] for group in client.groups()]
    for name in names:
        if folded(name) not in map(folded, known):
            note_new_group(name, nearest(name, known))
            confirm(f"Create '{name}'?", yes=not sys.stdin.isatty())


def note_new_group(name: str, meant: str | None) -> None:
    hint = f" Did you mean '{meant}'?" if meant else ""
    note(f"'{name}' is a new group.{hint}")


def _find(client: Client, name: str) -> Group:
    return find_named(client.groups(), name, "group")


def _describe(groups: list[Group]) -> None:
    rows = ([group["name"], group["people"], group["doors"], group["reserved"]] for group in groups)
    say_table(["name", "people", "doors", "reserved"], rows)

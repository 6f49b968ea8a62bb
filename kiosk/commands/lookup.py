"""Finding a person, a door, a group, a key or a receiver by what the user typed."""

from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from kiosk.answers import Door, Group, Key, Receiver, Subject
from kiosk.client import Client
from kiosk.errors import BadInput
from kiosk.names import folded, nearest

Named = TypeVar("Named", Door, Group, Key, Receiver)


def find_subject(client: Client, subject: str) -> Subject:
    """By subject or by id, but never by display name, which two people may share."""
    for person in client.subjects(subject.strip()):
        if folded(person["subject"]) == folded(subject):
            return person
    try:
        return client.subject(str(UUID(subject)))
    except ValueError:
        raise BadInput(f"Nobody is enrolled as '{subject}'. See `rdlrr subjects --search TEXT`.") from None


def find_door(client: Client, name: str) -> Door:
    return find_named(client.doors(), name, "door")


def find_named(items: Iterable[Named], name: str, kind: str) -> Named:
    items = list(items)
    found = [item for item in items if folded(name) in (item["id"], folded(item["name"]))]
    if not found:
        meant = nearest(name, (item["name"] for item in items))
        advice = f"Did you mean '{meant}'?" if meant else f"See `rdlrr {kind}s`."
        raise BadInput(f"No {kind} is called '{name}'. {advice}")
    if len(found) > 1:
        ids = ", ".join(item["id"] for item in found)
        raise BadInput(f"{len(found)} {kind}s are called '{name}'. Give the id of one: {ids}.")
    return found[0]

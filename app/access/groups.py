"""Making, renaming, reserving and removing groups.

Whatever writes a group's name holds the lock "people", so that none is written while it is being renamed.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from app.problems import Problem
from app.store import audit, changes, doors, groups, subjects
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record


def create(database: Database, actor: Actor, name: str, reserved: bool) -> Record:
    with database.lock("people"), database.write() as connection:
        if namesake := groups.by_name(connection, name):
            raise _name_taken(namesake)
        return _add(connection, actor, name, reserved)


def named(connection: Connection, actor: Actor, names: Iterable[str]) -> list[Record]:
    """The groups with these names, each once. A new name makes a new group."""
    found = (groups.by_name(connection, name) or _add(connection, actor, name) for name in names)
    return list({group.id: group for group in found}.values())


def update(database: Database, actor: Actor, group_id: UUID, fields: Mapping[str, Any]) -> Record:
    with database.lock("people"), database.write() as connection:
        group = groups.get(connection, group_id)
        if not (changed := changes.verbatim(group, fields)):
            return group
        if "name" in changed:
            _rename(connection, group, fields["name"])
        group = groups.change(connection, group_id, **fields)
        _record(connection, actor, "update_group", group, changed)
        return group


def remove(database: Database, actor: Actor, group_id: UUID) -> None:
    """Not while a door admits it: a door that lost its last group would admit everybody."""
    with database.lock("people"), database.write() as connection:
        group = groups.get(connection, group_id)
        if names := [door.name for door in groups.doors_admitting(connection, group.name)]:
            detail = f"Take {group.name} off these doors first: {', '.join(names)}."
            raise Problem(409, "group_in_use", detail, doors=names)
        for person in groups.members(connection, group.name):
            others = [name for name in person.groups if name != group.name]
            subjects.change(connection, person.id, {"groups": others})
        groups.remove(connection, group_id)
        _record(connection, actor, "remove_group", group, changes.verbatim(group, {"name": None}))


def _add(connection: Connection, actor: Actor, name: str, reserved: bool = False) -> Record:
    group = groups.create(connection, name, reserved=reserved)
    _record(
        connection, actor, "create_group", group, changes.verbatim(None, {"name": name, "reserved": reserved})
    )
    return group


def _rename(connection: Connection, group: Record, name: str) -> None:
    """Doors before people, as attempts lock them."""
    if (namesake := groups.by_name(connection, name)) and namesake.id != group.id:
        raise _name_taken(namesake)

    def renamed(old: str) -> str:
        return name if old == group.name else old

    for door in groups.doors_admitting(connection, group.name):
        doors.change(connection, door.id, **with_names(door._asdict(), renamed))
    for person in groups.members(connection, group.name):
        subjects.change(connection, person.id, with_names(person._asdict(), renamed))


def with_names(row: Mapping[str, Any], new_name: Callable[[str], str]) -> dict[str, Any]:
    """The columns of a person or a door that name groups, with each name replaced."""
    columns: dict[str, Any] = {"groups": list(dict.fromkeys(map(new_name, row["groups"])))}
    if "group_hours" in row:
        columns["group_hours"] = {new_name(name): hours for name, hours in row["group_hours"].items()}
    return columns


def _record(
    connection: Connection, actor: Actor, action: str, group: Record, changed: changes.Changes
) -> None:
    audit.record(connection, actor, action, target_id=group.id, reason=group.name, changes=changed)


def _name_taken(holder: Record) -> Problem:
    return Problem(409, "group_exists", f"There is already a group called {holder.name}.", group_id=holder.id)

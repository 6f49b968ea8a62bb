"""Restoring groups. The site keeps its own under their present names, and one reserved on either side is."""

from collections.abc import Callable
from uuid import UUID

from sqlalchemy import Connection

from app.backup.archive import Archive
from app.store import groups, tables
from kiosk.names import folded, unused

GroupName = Callable[[str], str]  # what the site calls a group that the archive names


def restore_groups(connection: Connection, archive: Archive) -> GroupName:
    own = {group.id: group for group in groups.page(connection)}
    archived = archive.rows(tables.groups)
    archived_ids = {row["id"] for row in archived}
    names: dict[str, str] = {}

    def restore(group_id: UUID, name: str, reserved: bool) -> None:
        namesake = groups.by_name(connection, name)
        group = own.get(group_id) or (namesake if namesake and namesake.id not in archived_ids else None)
        if group is None:
            free = unused(name, (other.name for other in groups.page(connection)))
            group = groups.create(connection, free, id=group_id)
        if reserved:
            groups.change(connection, group.id, reserved=True)
        names[folded(name)] = group.name

    def present_name(name: str) -> str:
        if folded(name) not in names:  # as in an archive of 0.1.0, which has no table of groups
            restore(groups.id_of_free_text(name), name, reserved=False)
        return names[folded(name)]

    for row in archived:
        restore(row["id"], row["name"], row["reserved"])
    return present_name

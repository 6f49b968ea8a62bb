"""Restoring receivers. Nothing is sent where the site has since stopped sending it."""

from uuid import UUID

from sqlalchemy import Connection

from app.backup.archive import Archive
from app.store import receivers, tables
from kiosk.names import folded

_SETTINGS = ("id", "name", "target", "events", "names", "created_at")  # the rest describes a moment long past


def restore_receivers(connection: Connection, archive: Archive, removed: set[UUID]) -> list[str]:
    """The site's own stay as they are. Gives the names of those that it gains."""
    own = receivers.flagged(connection)
    ids, names = removed | {receiver.id for receiver in own}, {folded(receiver.name) for receiver in own}
    return [
        receivers.create(connection, **{name: row[name] for name in _SETTINGS}).name
        for row in archive.rows(tables.receivers)
        if row["target"] and row["id"] not in ids and folded(row["name"]) not in names
    ]

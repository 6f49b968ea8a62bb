"""Restoring doors and keys. The site loses none of its own, and a key revoked on either side is revoked."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, select

from app.access.groups import with_names
from app.access.keys import revoke
from app.backup.archive import Archive
from app.backup.groups import GroupName
from app.backup.stricter import Kept, of_door
from app.store import doors, keys, tables
from app.store.audit import Actor
from kiosk.names import unused

# A pairing code may have been used since, and the rest describes a moment long past.
_PASSING = ("pairing_digest", "pairing_expires_at", "last_heartbeat", "online", "denials", "denied_at")


@dataclass(frozen=True)
class Access:
    same_site: bool  # keys are never deleted, so a site shares one with each of its archives
    kept: list[Kept]  # of doors
    still_revoked: int
    newer_keys: int
    aliases: dict[UUID, UUID]  # this site's ids for the archive's keys


def restore_access(connection: Connection, archive: Archive, group_name: GroupName) -> Access:
    kept = _restore_doors(connection, archive, group_name)
    own = {key.digest: key for key in keys.where(connection)}
    has_configured_key = any(key.from_environment and not key.revoked_at for key in own.values())
    aliases, still_revoked = {}, 0
    for row in archive.rows(tables.keys):
        # By digest, because two sites that were given one RDLRR_ADMIN_KEY each made an id for it.
        if key := own.pop(row["digest"], None):
            aliases[row["id"]] = key.id
            still_revoked += bool(key.revoked_at and not row["revoked_at"])
            if row["revoked_at"]:
                revoke(connection, Actor(), key.id)
        else:
            keys.create(connection, **row)
            if row["from_environment"] and has_configured_key:  # as if the setting had been changed
                revoke(connection, Actor(), row["id"])
    return Access(
        same_site=any(theirs == ours for theirs, ours in aliases.items()),
        kept=kept,
        still_revoked=still_revoked,
        newer_keys=sum(not key.revoked_at for key in own.values()),
        aliases=aliases,
    )


def _restore_doors(connection: Connection, archive: Archive, group_name: GroupName) -> list[Kept]:
    own = {door.id: door._asdict() for door in connection.execute(select(tables.doors))}
    stricter = []
    for row in archive.rows(tables.doors):
        settings = {name: value for name, value in row.items() if name not in _PASSING}
        settings |= with_names(row, group_name)
        names = (door.name for door in doors.page(connection) if door.id != row["id"])
        settings["name"] = unused(row["name"], names)
        if row["id"] in own:
            settings, kept = of_door(settings, own[row["id"]])
            doors.change(connection, settings.pop("id"), **settings)
            stricter += [kept] if kept.values else []
        else:
            doors.create(connection, **settings)
    return stricter

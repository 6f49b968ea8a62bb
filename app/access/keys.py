"""Issuing, checking and revoking keys."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID

import structlog
from sqlalchemy import Connection

from app.problems import Problem
from app.settings import MIN_KEY_LENGTH
from app.store import audit, changes, clock, doors, keys
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record, now

Role = Literal["admin", "enroller", "viewer", "kiosk"]
PRINTED_KEY_LIFETIME = timedelta(hours=1)

log = structlog.get_logger(__name__)


@dataclass(frozen=True, kw_only=True)
class Caller(Actor):
    """The holder of a valid key, and the model's revision when they called."""

    key_id: UUID
    name: str
    role: Role
    door_id: UUID | None
    expires_at: datetime | None
    revision: int


def digest(secret: str) -> str:
    """Keys are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def authenticate(database: Database, secret: str, request_id: str) -> Caller | None:
    if len(secret) < MIN_KEY_LENGTH:  # 0.1.0 may have stored such a one
        return None
    key = database.first(keys.ACTIVE_WITH_REVISION, {"digest": digest(secret)})
    if key is None or _has_expired(key):
        return None
    return Caller(
        key_id=key.id,
        request_id=request_id,
        name=key.name,
        role=key.role,
        door_id=key.door_id,
        expires_at=key.expires_at,
        revision=key.revision,
    )


def issue(
    connection: Connection, actor: Actor, name: str, role: Role, door_id: UUID | None = None
) -> tuple[Record, str]:
    """A key and its secret, which is not kept. A kiosk key with no door gets one of its own, with no lock."""
    if door_id and role != "kiosk":
        raise Problem(422, "invalid_request", "Only a kiosk key belongs to a door. Leave the door out.")
    if door_id:
        doors.get(connection, door_id, lock=True)
    elif role == "kiosk":
        door = {"name": doors.unused_name(connection, name)}
        door_id = doors.create(connection, **door).id
        audit.record(
            connection, actor, "create_door", door_id=door_id, changes=changes.of_endpoint(None, door)
        )
    secret = _new_secret()
    return _store(connection, actor, secret, name=name, role=role, door_id=door_id), secret


def revoke(connection: Connection, actor: Actor, key_id: UUID, reason: str | None = None) -> None:
    key = keys.hold(connection, key_id)
    if key is None:
        raise Problem(404, "key_not_found", "There is no such key.")
    if key.revoked_at is None:
        audit.record(
            connection,
            actor,
            "revoke_key",
            target_id=key_id,
            door_id=key.door_id,
            reason=reason,
            changes=changes.verbatim(key, {"role": None}),
        )
        keys.revoke(connection, key_id)


def revoke_expired(database: Database) -> None:
    """So that setting the clock back brings none of them back."""
    with database.connect() as connection:
        expiring = keys.expiring(connection)
    for key in filter(_has_expired, expiring):
        with database.write() as connection:
            revoke(connection, Actor(), key.id, "expired")


def ensure_admin(database: Database, configured: str | None) -> str | None:
    """Make RDLRR_ADMIN_KEY valid in place of its earlier values.

    Without it, and until somebody has made a lasting admin key, give a key to print. That one expires,
    because a log keeps what is printed.
    """
    revoke_expired(database)
    with database.lock("admin-key"), database.write() as connection:
        if configured:
            _adopt(connection, configured)
        elif all(key.expires_at and key.revoked_at for key in keys.where(connection, role="admin")):
            secret, expires_at = _new_secret(), now() + PRINTED_KEY_LIFETIME
            _store(connection, Actor(), secret, name="first admin", role="admin", expires_at=expires_at)
            return secret
    return None


def _adopt(connection: Connection, secret: str) -> None:
    if known := keys.where(connection, digest=digest(secret)):
        if known[0].revoked_at or known[0].role != "admin":
            log.warning(
                "RDLRR_ADMIN_KEY is revoked or not an admin's; set a new one, or run `rdlrr admin-key`"
            )
        return
    for earlier in keys.where(connection, from_environment=True):
        revoke(connection, Actor(), earlier.id)
    _store(connection, Actor(), secret, name="RDLRR_ADMIN_KEY", role="admin", from_environment=True)


def _new_secret() -> str:
    return f"rdlrr_{secrets.token_urlsafe(32)}"


def _has_expired(key: Record) -> bool:
    return bool(key.expires_at) and not clock.time_left(key.created_at, key.expires_at - key.created_at)


def _store(connection: Connection, actor: Actor, secret: str, **values: Any) -> Record:
    key = keys.create(connection, digest=digest(secret), **values)
    granted = changes.verbatim(None, {"role": key.role, "expires_at": key.expires_at})
    audit.record(
        connection,
        actor,
        "create_key",
        target_id=key.id,
        door_id=key.door_id,
        outcome=key.role,
        changes=granted,
    )
    return key

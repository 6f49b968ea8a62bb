"""Issuing, checking and revoking keys."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

import structlog
from sqlalchemy import Connection

from app.problems import Problem
from app.store import audit, doors, keys
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record

Role = Literal["admin", "enroller", "kiosk"]
STRONG_KEY_LENGTH = 20

log = structlog.get_logger(__name__)


@dataclass(frozen=True, kw_only=True)
class Caller(Actor):
    """The holder of a valid key, and the model's revision when they called."""

    key_id: UUID
    name: str
    role: Role
    door_id: UUID | None
    revision: int


def digest(secret: str) -> str:
    """Keys are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def authenticate(database: Database, secret: str, request_id: str) -> Caller | None:
    key = database.first(keys.ACTIVE_WITH_REVISION, {"digest": digest(secret)})
    if key is None:
        return None
    key_id, name, role, door_id, revision = key
    return Caller(
        key_id=key_id, request_id=request_id, name=name, role=role, door_id=door_id, revision=revision
    )


def issue(
    connection: Connection, actor: Actor, name: str, role: Role, door_id: UUID | None = None
) -> tuple[Record, str]:
    """A key and its secret, which is not kept. A kiosk key with no door gets one of its own, with no lock."""
    if door_id and role != "kiosk":
        raise Problem(422, "invalid_request", "Only a kiosk key belongs to a door. Leave out door_id.")
    if door_id:
        doors.get(connection, door_id, lock=True)
    elif role == "kiosk":
        door_id = doors.create(connection, name=name).id
        audit.record(connection, actor, "create_door", door_id=door_id)
    secret = f"rdlrr_{secrets.token_urlsafe(32)}"
    return _store(connection, actor, secret, name=name, role=role, door_id=door_id), secret


def revoke(connection: Connection, actor: Actor, key_id: UUID) -> None:
    key = keys.hold(connection, key_id)
    if key is None:
        raise Problem(404, "key_not_found", "There is no such key. GET /keys lists them.")
    if key.revoked_at is None:
        audit.record(connection, actor, "revoke_key", target_id=key_id, door_id=key.door_id)
        keys.revoke(connection, key_id)


def ensure_admin(database: Database, configured: str | None) -> str | None:
    """Make RDLRR_ADMIN_KEY valid in place of its earlier values. Without it, give a first start a new key."""
    with database.lock("admin-key"), database.write() as connection:
        if configured:
            _adopt(connection, configured)
        elif not keys.where(connection, role="admin"):
            return issue(connection, Actor(), "first admin", "admin")[1]
    return None


def _adopt(connection: Connection, secret: str) -> None:
    if len(secret) < STRONG_KEY_LENGTH:
        log.warning(f"RDLRR_ADMIN_KEY could be guessed; use at least {STRONG_KEY_LENGTH} random characters")
    if known := keys.where(connection, digest=digest(secret)):
        if known[0].revoked_at or known[0].role != "admin":
            log.warning(
                "RDLRR_ADMIN_KEY is revoked or not an admin's; set a new one, or run `rdlrr admin-key`"
            )
        return
    for earlier in keys.where(connection, from_environment=True):
        revoke(connection, Actor(), earlier.id)
    _store(connection, Actor(), secret, name="RDLRR_ADMIN_KEY", role="admin", from_environment=True)


def _store(connection: Connection, actor: Actor, secret: str, **values: Any) -> Record:
    key = keys.create(connection, digest=digest(secret), **values)
    audit.record(connection, actor, "create_key", target_id=key.id, door_id=key.door_id, outcome=key.role)
    return key

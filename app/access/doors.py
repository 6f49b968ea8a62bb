"""Fitting doors: adding, changing and removing them, and pairing a kiosk with one."""

import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from app.access import groups
from app.access.keys import digest, issue, revoke
from app.access.opening import Opening
from app.faces import Input
from app.problems import Problem
from app.store import audit, changes, clock, doors, keys
from app.store.audit import Actor
from app.store.database import Database
from app.store.tables import Record, now
from kiosk.names import folded

PAIRING_LIFETIME = timedelta(minutes=10)
PAIRING_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # nothing that reads as something else
PAIRING_LENGTH = 12


def require_passable(challenge: bool, input: Input) -> None:
    """Crops have no pose, so nobody could ever meet the challenge."""
    if challenge and input == "crops":
        advice = "Switch the door's head-turn challenge off."
        detail = f"This server takes crops, which show no head turn. {advice}"
        raise Problem(422, "challenge_needs_photos", detail)


def create(database: Database, actor: Actor, fields: Mapping[str, Any]) -> Record:
    with database.lock("people"), database.write() as connection:
        fields = _resolve(connection, actor, None, fields)
        door = doors.create(connection, **fields)
        audit.record(
            connection, actor, "create_door", door_id=door.id, changes=changes.of_endpoint(None, fields)
        )
        return door


def update(database: Database, actor: Actor, door_id: UUID, fields: Mapping[str, Any]) -> Record:
    with database.lock("people"), database.write() as connection:
        door = doors.get(connection, door_id, lock=True)
        fields = _resolve(connection, actor, door, fields)
        if changed := changes.of_endpoint(door, fields):
            doors.change(connection, door_id, **fields)
            audit.record(
                connection, actor, "update_door", door_id=door_id, reason=" ".join(changed), changes=changed
            )
        return doors.get(connection, door_id)


def _resolve(
    connection: Connection, actor: Actor, door: Record | None, fields: Mapping[str, Any]
) -> dict[str, Any]:
    """The fields with each group under its own name. Refuses a name that another door has."""
    resolved = dict(fields)
    if "name" in fields:
        for other in doors.page(connection):
            if folded(other.name) == folded(fields["name"]) and not (door and door.id == other.id):
                detail = f"There is already a door called {other.name}. Choose another name."
                raise Problem(409, "door_exists", detail, door_id=other.id)
    if "groups" in fields:
        resolved["groups"] = [group.name for group in groups.named(connection, actor, fields["groups"])]
    if fields.keys() & {"groups", "group_hours"}:
        admitted = resolved.get("groups", door.groups if door else [])
        kept = {name: hours for name, hours in door.group_hours.items() if name in admitted} if door else {}
        resolved["group_hours"] = _by_group(fields.get("group_hours", kept), admitted)
    return resolved


def _by_group(hours: Mapping[str, Any], admitted: list[str]) -> dict[str, Any]:
    names, by_group = {folded(name): name for name in admitted}, {}
    for name, periods in hours.items():
        if folded(name) not in names:
            detail = f"This door does not list {name}. Add the group to the door before you give it hours."
            raise Problem(422, "group_not_admitted", detail)
        by_group[names[folded(name)]] = periods
    return by_group


def remove(database: Database, actor: Actor, door_id: UUID) -> None:
    """Its kiosks' keys are revoked with it. Its last event keeps its name for the others."""
    with database.write() as connection:
        door = doors.get(connection, door_id, lock=True)
        for key in keys.where(connection, door_id=door_id):
            revoke(connection, actor, key.id)
        doors.remove(connection, door_id)
        audit.record(
            connection,
            actor,
            "remove_door",
            door_id=door_id,
            changes=changes.of_endpoint(door, {"name": None}),
        )


def order_open(database: Database, actor: Actor, door_id: UUID) -> Record:
    """Record a remote opening, before the lock is fired."""
    with database.write() as connection:
        door = doors.get(connection, door_id)
        audit.record(connection, actor, "open_door", door_id=door_id, outcome="granted")
        return door


def note_opening(
    database: Database, actor: Actor, door_id: UUID, attempt_id: UUID | None, opening: Opening
) -> None:
    with database.write(durable=False) as connection:
        audit.complete_grant(connection, actor, door_id, attempt_id, opening.lock)
        if opening.lock != "none":
            audit.note(
                connection,
                actor,
                "lock",
                door_id=door_id,
                target_id=attempt_id,
                outcome=opening.lock,
                reason=opening.detail,
            )


def offer_pairing(database: Database, actor: Actor, door_id: UUID) -> tuple[str, datetime]:
    """A code worth one kiosk key, and when it lapses. It replaces the door's earlier code."""
    code = "".join(secrets.choice(PAIRING_ALPHABET) for _ in range(PAIRING_LENGTH))
    expires_at = now() + PAIRING_LIFETIME
    with database.write() as connection:
        doors.get(connection, door_id, lock=True)
        doors.change(connection, door_id, pairing_digest=digest(code), pairing_expires_at=expires_at)
        audit.record(connection, actor, "offer_pairing", door_id=door_id)
    return code, expires_at


def pair(database: Database, actor: Actor, code: str) -> tuple[Record, str] | None:
    """Trade a code for its door and a new key."""
    wanted = digest(code.upper().replace("-", "").replace(" ", ""))
    if database.first(doors.awaiting_pairing(wanted)) is None:  # wrong codes must not queue up with writers
        return None
    with database.write() as connection:
        door = connection.execute(doors.awaiting_pairing(wanted).with_for_update()).first()
        if door is None or _code_has_lapsed(door):
            return None
        doors.withdraw_pairing(connection, wanted)
        return door, issue(connection, actor, f"{door.name} kiosk", "kiosk", door.id)[1]


def withdraw_lapsed_codes(database: Database) -> None:
    """So that setting the clock back brings none of them back."""
    with database.connect() as connection:
        offering = doors.offering_pairing(connection)
    for door in filter(_code_has_lapsed, offering):
        with database.write() as connection:
            doors.withdraw_pairing(connection, door.pairing_digest)


def _code_has_lapsed(door: Record) -> bool:
    return not clock.time_left(door.pairing_expires_at - PAIRING_LIFETIME, PAIRING_LIFETIME)

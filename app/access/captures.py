"""A face live from a door's camera, for an admin to enrol. The server holds it only to hand it over."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from app.access.evidence import FRONTAL
from app.access.glimpse import Glimpse
from app.problems import Problem
from app.store import audit, captures, doors
from app.store.audit import Actor
from app.store.database import Database

PATIENCE = timedelta(seconds=20)  # for somebody to come and look at the camera


def ask(database: Database, actor: Actor, door_id: UUID) -> UUID:
    with database.write() as connection:
        doors.get(connection, door_id, lock=True)
        audit.record(connection, actor, "capture_face", door_id=door_id)
        return captures.create(connection, door_id)


def offer(database: Database, waiting: list[UUID], glimpse: Glimpse, frame: bytes) -> None:
    """Answer with this frame's face, if it is fit to enrol."""
    if glimpse.is_facing and abs(glimpse.pose.yaw) <= FRONTAL:
        with suppress(Problem):  # the next frame may be better, and the door must go on either way
            face = glimpse.gallery.find_portrait(frame).to_bytes()
            with database.write(durable=False) as connection:
                captures.answer(connection, waiting, face)


def face(database: Database, capture_id: UUID) -> bytes | None:
    with database.connect() as connection:
        return captures.face(connection, capture_id)


def end(database: Database, *capture_ids: UUID) -> None:
    with database.write(durable=False) as connection:
        captures.remove(connection, list(capture_ids))


def end_abandoned(database: Database) -> bool:
    """Those of a replica that stopped meanwhile. True if there were any."""
    with database.connect() as connection:
        abandoned = captures.older_than(connection, 2 * PATIENCE)
    if abandoned:
        end(database, *abandoned)
    return bool(abandoned)

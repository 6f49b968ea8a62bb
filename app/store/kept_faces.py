"""The faces of denials, at doors that keep them. Each goes by the id of its event."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, delete, insert, not_, or_, select

from app.problems import Problem
from app.store import clock
from app.store.json_lists import holds
from app.store.tables import Record, audit, kept_faces

MOST_AT_A_DOOR = 500

_WITH_EVENT = select(kept_faces, *audit.c["at", "subject_id", "nearest_id", "target_id"]).join(audit)


def add(connection: Connection, may_show: Collection[UUID], **values: Any) -> None:
    connection.execute(insert(kept_faces), {"may_show": sorted(map(str, may_show)), **values})


def get(connection: Connection, event_id: int) -> Record:
    kept = connection.execute(_WITH_EVENT.where(kept_faces.c.event_id == event_id)).first()
    if kept and kept.face:
        return kept
    raise Problem(404, "face_not_found", "No face is kept of this event. It may have been erased.")


def of(connection: Connection, subject_id: UUID) -> list[Record]:
    """Those that may show this person."""
    query = _WITH_EVENT.where(holds(kept_faces.c.may_show, str(subject_id)))
    return list(connection.execute(query.order_by(kept_faces.c.event_id)))


def overdue(connection: Connection, door: Record) -> list[int]:
    """Those that are too old or too many for their door. A clock that jumps ends their time early."""
    own = select(kept_faces.c.event_id).where(kept_faces.c.door_id == door.id)
    if door.keep_faces_days:
        newest = own.order_by(kept_faces.c.event_id.desc()).limit(MOST_AT_A_DOOR).correlate(None)
        is_recent = clock.recent(kept_faces.c.kept_at, timedelta(door.keep_faces_days))
        own = own.where(or_(not_(is_recent), kept_faces.c.event_id.not_in(newest)))
    return list(connection.scalars(own))


def erase(connection: Connection, event_ids: Collection[int]) -> None:
    connection.execute(delete(kept_faces).where(kept_faces.c.event_id.in_(event_ids)))


def erase_of(connection: Connection, subject_id: UUID) -> None:
    connection.execute(delete(kept_faces).where(holds(kept_faces.c.may_show, str(subject_id))))


def erase_latest_unknown(connection: Connection, door_id: UUID, span: timedelta) -> None:
    latest = delete(kept_faces).filter_by(door_id=door_id, is_recognised=False)
    connection.execute(latest.where(clock.recent(kept_faces.c.kept_at, span)))

"""All that is held about one person, as a zip: a page to read, their faces, and the same as data."""

import zipfile
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import partial
from io import BytesIO
from typing import IO, Any
from uuid import UUID

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic_core import to_json
from sqlalchemy import Connection

from app.access.reasons import explain
from app.store import audit, kept_faces, photos, retention, subjects
from app.store.arrays import unpack
from app.store.audit import Actor, Bookmark
from app.store.database import Database
from app.store.tables import Record, now

EVENT_BATCH = 1000
DETAILS = {
    "subject": "ID",
    "display_name": "Name",
    "consent": "Consent",
    "groups": "Groups",
    "badges": "Badges",
    "removed_badges": "Removed badges",
    "pin": "Has a PIN",
    "wrong_pins": "Wrong PINs in a row",
    "suspended": "Suspended",
    "starts_at": "Access starts",
    "expires_at": "Access ends",
    "created_at": "Added",
    "list_name": "Staff list that last named them",
    "listed_at": "That list was saved",
}
COUNTDOWNS = {
    "unseen": "Not seen since, for retention",
    "expired": "Known to have expired since",
    "no_consent": "Known to be without consent since",
}
_OF_EVENT = ("at", "action", "outcome", "reason", "door_name", "key_name", "score", "lock", "changes")

_PAGES = Environment(loader=PackageLoader("app.privacy"), autoescape=True, undefined=StrictUndefined)


def export_person(database: Database, actor: Actor, subject_id: UUID, zone: tzinfo, file: IO[bytes]) -> None:
    with database.write() as connection:
        subjects.get(connection, subject_id)
        audit.record(connection, actor, "export_subject", subject_id=subject_id)
    with database.read() as connection, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        person = subjects.get(connection, subject_id)
        data = {
            "exported_at": now(),
            "subject_id": subject_id,
            "details": {name: getattr(person, name) for name in DETAILS} | {"pin": bool(person.pin)},
            "retention": retention.of(connection, subject_id),
            "photos": list(_add_photos(connection, subject_id, archive)),
            "faces_at_doors": list(_add_kept_faces(connection, subject_id, archive)),
            "events": [_event(event, subject_id) for event in _events(connection, subject_id)],
        }
        archive.writestr("data.json", to_json(data, indent=2))
        page = _PAGES.get_template("person.html").render(
            data, labels=DETAILS | COUNTDOWNS, zone=zone, text=lambda value: _text(value, zone)
        )
        archive.writestr("index.html", page)


def _add_photos(
    connection: Connection, subject_id: UUID, archive: zipfile.ZipFile
) -> Iterator[dict[str, Any]]:
    for number, photo in enumerate(photos.of(connection, subject_id), 1):
        [stored], [(_, template)] = (
            photos.faces(connection, [photo.id]),
            photos.templates(connection, [photo.id]),
        )
        archive.writestr(face := f"faces/{number}.{photos.format_of(stored.face)}", stored.face)
        arrays: dict[str, Any] = unpack(template) or {}
        np.savez(packed := BytesIO(), **arrays)
        archive.writestr(numbers := f"templates/{number}.npz", packed.getvalue())
        yield {"id": photo.id, "added_at": photo.created_at, "face": face, "template": numbers}


def _add_kept_faces(
    connection: Connection, subject_id: UUID, archive: zipfile.ZipFile
) -> Iterator[dict[str, Any]]:
    """One that was not recognised may be somebody else's, so it is only listed."""
    for number, kept in enumerate(kept_faces.of(connection, subject_id), 1):
        face = f"faces-at-doors/{number}.{photos.format_of(kept.face)}" if kept.is_recognised else None
        if face:
            archive.writestr(face, kept.face)
        yield {"at": kept.at, "face": face}


def _events(connection: Connection, subject_id: UUID) -> Iterator[Record]:
    read = partial(audit.page, for_admin=True, possible_matches=True, subject_id=subject_id)
    bookmark = None
    while events := read(connection, EVENT_BATCH, bookmark):
        yield from events
        bookmark = Bookmark.of(events[-1])


def _event(event: Record, subject_id: UUID) -> dict[str, Any]:
    """It names nobody else, and has no score of theirs."""
    is_possible_match = event.subject_id != subject_id
    return {name: getattr(event, name) for name in _OF_EVENT} | {
        "score": event.nearest_score if is_possible_match else event.score,
        "explanation": explain(event),
        "possible_match": is_possible_match,
    }


def _text(value: object, zone: tzinfo) -> str:
    match value:
        case datetime():
            return f"{value.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(value)
    return "" if value is None else str(value)

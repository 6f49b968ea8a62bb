"""The gallery's one row. Each change to the model raises its revision; the newest is the head."""

from typing import Any

from sqlalchemy import Connection, insert, select, update

from app.store.tables import Record, gallery, now

HEAD = select(gallery)


def claim(connection: Connection, input: str, fingerprint: str | None) -> Record:
    """Lock the head, which a new database is first given with these values."""
    if connection.execute(HEAD).first() is None:
        connection.execute(insert(gallery).values(id=1, input=input, fingerprint=fingerprint))
    return lock_head(connection)


def head(connection: Connection) -> Record:
    return connection.execute(HEAD).one()


def lock_head(connection: Connection) -> Record:
    """The first step of every change to people or the model; it puts those changes in one order."""
    return connection.execute(HEAD.with_for_update()).one()


def revise(connection: Connection, subjects: int = 0, images: int = 0, **values: Any) -> int:
    """Make the next version of the model, with so many people and photos more."""
    revised = update(gallery).values(
        revision=gallery.c.revision + 1,
        revised_at=now(),
        subjects=gallery.c.subjects + subjects,
        images=gallery.c.images + images,
        **values,
    )
    return int(connection.execute(revised.returning(gallery.c.revision)).scalar_one())


def mark_unscrubbed(connection: Connection) -> None:
    connection.execute(update(gallery).values(unscrubbed=gallery.c.revision))


def mark_scrubbed(connection: Connection, erasure: int) -> None:
    connection.execute(update(gallery).where(gallery.c.unscrubbed == erasure).values(unscrubbed=None))

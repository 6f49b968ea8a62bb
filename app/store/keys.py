"""API keys, known only by their digests."""

from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, bindparam, insert, select, true, tuple_, update

from app.store.tables import Record, gallery, keys, now

# All that a request needs before its body is read.
ACTIVE_WITH_REVISION = (
    select(*keys.c["id", "name", "role", "door_id", "created_at", "expires_at"], gallery.c.revision)
    .join(gallery, true())
    .where(keys.c.digest == bindparam("digest"), keys.c.revoked_at.is_(None))
)


def create(connection: Connection, **values: Any) -> Record:
    return connection.execute(insert(keys).returning(keys), {"id": uuid4(), **values}).one()


def where(connection: Connection, **equal: Any) -> list[Record]:
    return list(connection.execute(select(keys).filter_by(**equal).order_by(keys.c.created_at)))


def expiring(connection: Connection) -> list[Record]:
    """The keys that have an expiry and are not revoked yet."""
    query = select(keys).where(keys.c.expires_at.is_not(None), keys.c.revoked_at.is_(None))
    return list(connection.execute(query))


def page(connection: Connection, limit: int, after: tuple[datetime, UUID] | None) -> list[Record]:
    query = select(keys).order_by(keys.c.created_at, keys.c.id).limit(limit)
    if after:
        query = query.where(tuple_(keys.c.created_at, keys.c.id) > after)
    return list(connection.execute(query))


def hold(connection: Connection, key_id: UUID) -> Record | None:
    """The key, which nobody else can revoke until the transaction ends."""
    return connection.execute(select(keys).where(keys.c.id == key_id).with_for_update(key_share=True)).first()


def revoke(connection: Connection, key_id: UUID) -> None:
    active = update(keys).where(keys.c.id == key_id, keys.c.revoked_at.is_(None))
    connection.execute(active.values(revoked_at=now()))

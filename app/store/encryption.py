"""A whole site's encryption: checking the key, encrypting a site that has none, and changing it."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from sqlalchemy import Connection, Table, bindparam, delete, insert, select, update

from app.problems import Problem
from app.store import audit, revisions
from app.store.audit import Actor
from app.store.cipher import NO_KEY, Changeover, Cipher
from app.store.database import Database
from app.store.tables import encrypted_columns, encryption, metadata

log = structlog.get_logger(__name__)


def key_id(connection: Connection) -> str | None:
    present: str | None = connection.scalar(select(encryption.c.key_id))
    return present


def require_key(connection: Connection, cipher: Cipher) -> bool:
    """Whether the site is encrypted. If it is, that must be with this cipher's key."""
    if (present := key_id(connection)) in (None, cipher.key_id):
        return present is not None
    if cipher.key_id:
        code, cause = "wrong_encryption_key", "is not its key. To change the key, run `rdlrr reencrypt`"
    else:
        code, cause = "missing_encryption_key", "is not set"
    detail = (
        f"This site is encrypted, and RDLRR_ENCRYPTION_KEY {cause}. Nothing was changed. "
        "If the key is lost, restore a backup into a new database."
    )
    raise Problem(409, code, detail)


def bring_under_key(database: Database, connection: Connection, old: Cipher) -> None:
    """Put every encrypted column under the database's cipher, in the connection's transaction."""
    new = database.cipher
    was_encrypted = require_key(connection, old)
    tables = [table for table in metadata.sorted_tables if encrypted_columns(table)]
    wanted = (new.key_id, sorted(str(column) for table in tables for column in encrypted_columns(table)))
    if not new.key_id or connection.execute(select(encryption)).first() == wanted:
        return
    if head := connection.execute(revisions.HEAD).first():  # a new site has nothing to encrypt
        log.warning("encrypting the site", images=head.images)
        revisions.revise(connection)  # so that a replica with the old key notices
        revisions.mark_unscrubbed(connection)
        database.keep_writers_out(connection, tables)
        with _using(database, Changeover(old if was_encrypted else NO_KEY, new)):
            for table in tables:
                _rewrite(connection, table)
        audit.note(connection, Actor(), "encrypt", reason=None if old is new else "new key")
    connection.execute(delete(encryption))
    connection.execute(insert(encryption).values(wanted))


@contextmanager
def _using(database: Database, cipher: Cipher) -> Iterator[None]:
    before, database.cipher = database.cipher, cipher
    try:
        yield
    finally:
        database.cipher = before


def _rewrite(connection: Connection, table: Table) -> None:
    """A row at a time, as one may take megabytes. The columns' types do the work."""
    this_row = [column == bindparam(f"its_{column.name}") for column in table.primary_key]
    read, write = select(*encrypted_columns(table)).where(*this_row), update(table).where(*this_row)
    for row in connection.execute(select(*table.primary_key)).mappings().all():
        which = {f"its_{name}": value for name, value in row.items()}
        connection.execute(write, which | connection.execute(read, which).one()._asdict())

"""PostgreSQL: advisory locks, timeouts that notice a lost peer, following a failover, and scrubbing."""

import re
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import URL, Connection, Table, create_engine, event, exc, func, make_url, select, text
from sqlalchemy.engine import ExceptionContext

from app.store import clock, revisions
from app.store.cipher import Cipher
from app.store.database import PATIENCE_SECONDS, SCRUB_PATIENCE_MS, Database
from app.store.tables import scrubbed_tables

DISK_FULL = "53100"
SEVERAL_HOSTS = re.compile(
    r"(?P<before>postgres[\w+]*://(?:.*@)?)(?P<hosts>[^@/?]*,[^@/?]*)(?P<after>[/?][^@]*)?"
)
DEFAULTS = {
    "client_encoding": "utf8",  # or a database made in the C locale would hand back bytes for text
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "target_session_attrs": "read-write",  # a standby could not record a grant, and may lag behind
    "tcp_user_timeout": str(PATIENCE_SECONDS * 1000),
}
SETTLE = timedelta(seconds=1.5)  # in which every replica has begun to load a new version
REST = 2  # times as long as a scrub took, before the next

# VACUUM keeps the rows that a backup, a standby or any other old snapshot may still see.
_OLD_ROWS_IN_USE = text("""
    SELECT count(*) > 0 FROM gallery, (
        SELECT backend_xmin FROM pg_stat_activity WHERE datname = current_database() OR datname IS NULL
        UNION ALL SELECT xmin FROM pg_replication_slots
    ) AS readers (oldest)
    WHERE age(oldest) >= age(gallery.xmin)
""")
_SAMPLED_TEXT = text("""
    SELECT attrelid::regclass::text, quote_ident(attname), attcollation::regcollation::text FROM pg_attribute
    WHERE attrelid = ANY (CAST(:tables AS regclass[])) AND atttypid = 'text'::regtype
        AND attstattarget IS DISTINCT FROM 0
""")


def parse_url(address: str) -> URL:
    """As `make_url`, which knows libpq's several hosts only in the query: ?host=a,b&port=1,2."""
    if not (parts := SEVERAL_HOSTS.fullmatch(address)):
        return make_url(address)
    try:
        hosts = conninfo_to_dict(f"postgresql://{parts['hosts']}")
    except psycopg.ProgrammingError as error:
        raise ValueError("unreadable hosts") from error
    url = make_url(parts["before"] + (parts["after"] or ""))
    return url.update_query_dict({name: str(value) for name, value in hosts.items()})


class Postgres(Database):
    is_remote = True

    def __init__(self, url: URL, cipher: Cipher) -> None:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**DEFAULTS, **url.query}),
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_size=12,
            max_overflow=12,
            pool_timeout=PATIENCE_SECONDS,
            pool_use_lifo=True,
        )
        super().__init__(engine, cipher)
        self._resting_until = 0.0
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "handle_error", _leave_if_read_only)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        opening = f"BEGIN; SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s'"
        return self._transaction(opening if durable else f"{opening}; SET LOCAL synchronous_commit = off")

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        number = zlib.crc32(f"rdlrr {name}".encode())
        take = func.pg_advisory_lock if wait else func.pg_try_advisory_lock
        with self.connect() as connection:
            held = connection.scalar(select(take(number))) is not False
            try:
                yield held
            finally:
                if held:
                    connection.execute(select(func.pg_advisory_unlock(number)))

    def keep_writers_out(self, connection: Connection, tables: Sequence[Table]) -> None:
        connection.exec_driver_sql(f"LOCK {', '.join(table.name for table in tables)} IN EXCLUSIVE MODE")

    def forbid_samples(self, connection: Connection) -> None:
        tables = [table.name for table in scrubbed_tables()]
        for table, column, collation in connection.execute(_SAMPLED_TEXT, {"tables": tables}).all():
            # Setting its type, even to the same, drops the samples that a column already has.
            connection.exec_driver_sql(f"ALTER TABLE {table} ALTER {column} TYPE text COLLATE {collation}")
            connection.exec_driver_sql(f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")

    def scrub(self) -> bool:
        """A plain VACUUM leaves the bytes where they were, so the tables are written to new files.

        A table can't be read meanwhile. Doors read the large ones only to load a new version of the
        model, so this waits until the replicas have the latest, and lets nobody make another.
        """
        if (began := time.monotonic()) < self._resting_until:
            return False
        with self.lock("people", wait=False) as alone:
            if not alone:
                return False
            with self.write() as holder:
                head = revisions.lock_head(holder)
                if clock.time_left(head.revised_at, SETTLE) or holder.scalar(_OLD_ROWS_IN_USE):
                    return False
                try:
                    return self._rewrite_tables()
                finally:
                    self._resting_until = time.monotonic() + REST * (time.monotonic() - began)

    def empty_log(self) -> bool:
        """Nothing to do: the log is the database server's to recycle."""
        return True

    def _rewrite_tables(self) -> bool:
        with self.connect() as connection:
            try:
                connection.exec_driver_sql(f"SET lock_timeout = {SCRUB_PATIENCE_MS}")
                for name in ("pg_statistic", *(table.name for table in scrubbed_tables())):
                    connection.exec_driver_sql(f"VACUUM FULL {name}")
            except exc.OperationalError as error:
                if isinstance(error.orig, psycopg.errors.LockNotAvailable):
                    return False
                raise
            finally:
                connection.invalidate()  # and its timeout with it
        return True

    def _is_full(self, error: exc.DBAPIError) -> bool:
        return getattr(error.orig, "sqlstate", None) == DISK_FULL


def _configure(connection: Any, _: object) -> None:
    # The server frees the locks of a replica whose machine vanished only once it notices.
    connection.execute(
        "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5"
    )
    connection.commit()


def _leave_if_read_only(context: ExceptionContext) -> None:
    """The whole pool then connects anew, to whichever host takes writes."""
    if isinstance(context.original_exception, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True

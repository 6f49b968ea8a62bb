"""PostgreSQL: advisory locks, timeouts so that a lost peer is noticed, and following a failover."""

import re
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import URL, Connection, create_engine, event, exc, func, make_url, select
from sqlalchemy.engine import ExceptionContext

from app.store.database import PATIENCE_SECONDS, Database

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


def parse_url(text: str) -> URL:
    """As `make_url`, which knows libpq's several hosts only in the query: ?host=a,b&port=1,2."""
    if not (parts := SEVERAL_HOSTS.fullmatch(text)):
        return make_url(text)
    try:
        hosts = conninfo_to_dict(f"postgresql://{parts['hosts']}")
    except psycopg.ProgrammingError as error:
        raise ValueError("unreadable hosts") from error
    url = make_url(parts["before"] + (parts["after"] or ""))
    return url.update_query_dict({name: str(value) for name, value in hosts.items()})


class Postgres(Database):
    is_remote = True

    def __init__(self, url: URL) -> None:
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**DEFAULTS, **url.query}),
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_size=12,
            max_overflow=12,
            pool_timeout=PATIENCE_SECONDS,
            pool_use_lifo=True,
        )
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

    def scrub(self) -> bool:
        """Nothing to do: dead rows are autovacuum's to reclaim."""
        return True

    def empty_log(self) -> bool:
        """Nothing to do: the log is the database server's to recycle."""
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

"""Connections, transactions and named locks. What differs between databases is in the two subclasses."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import structlog
from sqlalchemy import Connection, Engine, Executable, Table, exc, select

from app.problems import Problem
from app.store.cipher import Cipher, key_changed
from app.store.columns import ciphers, written
from app.store.tables import Record, encryption

PATIENCE_SECONDS = 10
SCRUB_PATIENCE_MS = 50  # doors queue behind a scrub that waits for its turn

log = structlog.get_logger(__name__)


def unavailable() -> Problem:
    detail = (
        "The database is not answering, or takes no writes. Try again; if it lasts, check it and its disk."
    )
    return Problem(503, "database_unavailable", detail, retry_after=1)


def disk_full() -> Problem:
    return Problem(507, "disk_full", "The disk is full, and nothing was changed. Free some space on it.")


class Database(ABC):
    """The engine autocommits, so that a lone query costs one round trip; transactions are explicit."""

    is_remote: bool  # so that even the smallest read may have to wait

    def __init__(self, engine: Engine, cipher: Cipher) -> None:
        self.engine = engine
        self.cipher = cipher

    @property
    def cipher(self) -> Cipher:
        return ciphers[self.engine.dialect]

    @cipher.setter
    def cipher(self, cipher: Cipher) -> None:
        ciphers[self.engine.dialect] = cipher

    def require_current_key(self, connection: Connection) -> None:
        """Another process may have encrypted the site, or changed its key, since this one started."""
        if connection.scalar(select(encryption.c.key_id)) != self.cipher.key_id:
            raise key_changed()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection outside any transaction, whose failures are raised as problems."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            if not (isinstance(error, exc.OperationalError) or error.connection_invalidated):
                raise
            log.warning("the database failed", cause=str(error.orig))
            raise (disk_full() if self._is_full(error) else unavailable()) from error
        except exc.TimeoutError as error:
            raise unavailable() from error

    def first(self, query: Executable, parameters: Mapping[str, Any] | None = None) -> Record | None:
        """One row. Every request starts here, so this is what reconnects after the database restarts."""
        with self.connect() as connection:
            try:
                return connection.execute(query, parameters).first()
            except exc.DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                connection.rollback()
                return connection.execute(query, parameters).first()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        with self.connect() as connection, connection.begin():
            for statement in opening:
                connection.exec_driver_sql(statement)
            before = written.count
            yield connection
            if written.count != before:  # last of all, because it may have waited for a change of key
                self.require_current_key(connection)

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one snapshot and blocks nobody."""

    @abstractmethod
    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        """A transaction. Unless `durable`, it survives a crash of the process but maybe not a power cut."""

    @abstractmethod
    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Exclude other threads and replicas, and say whether that worked. It dies with its holder."""

    @abstractmethod
    def keep_writers_out(self, connection: Connection, tables: Sequence[Table]) -> None:
        """Of these tables, until the connection's transaction ends."""

    @abstractmethod
    def forbid_samples(self, connection: Connection) -> None:
        """The planner's statistics would keep some names after their erasure."""

    @abstractmethod
    def scrub(self) -> bool:
        """Remove what deleted rows left behind. False if it must be tried again later."""

    @abstractmethod
    def empty_log(self) -> bool:
        """Drop the earlier states of rows from the write-ahead log. False if it must be tried again later."""

    @abstractmethod
    def _is_full(self, error: exc.DBAPIError) -> bool: ...

"""SQLite: write-ahead logging, one writer at a time, and deleted data overwritten."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout, lock_descriptor, unlock_descriptor
from sqlalchemy import URL, Connection, Table, create_engine, event, exc

from app.store.cipher import Cipher
from app.store.columns import PAGE_BYTES, Erasable
from app.store.database import PATIENCE_SECONDS, SCRUB_PATIENCE_MS, Database, unavailable
from app.store.tables import scrubbed_tables

POLL_SECONDS = 0.002


class SQLite(Database):
    is_remote = False

    def __init__(self, path: Path, cipher: Cipher) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        self._path = path
        # Waiting for a file is a sleep and a retry; threads hand this over at once.
        self._writer = threading.Lock()
        # Kept open, since opening it is most of what a lock costs.
        self._writing_process = os.open(f"{path}.write.lock", os.O_RDWR | os.O_CREAT, 0o600)
        weakref.finalize(self, os.close, self._writing_process)
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            isolation_level="AUTOCOMMIT",
            connect_args={"timeout": PATIENCE_SECONDS},
            hide_parameters=True,
            pool_size=16,
            max_overflow=-1,
            pool_use_lifo=True,
        )
        super().__init__(engine, cipher)
        event.listen(self.engine, "connect", _configure)
        with self.lock("journal"), self.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA page_size = {PAGE_BYTES}")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        synchronous = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
        with self._turn(), self._transaction(synchronous, "BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        file = FileLock(f"{self._path}.{name}.lock", mode=0o600, poll_interval=POLL_SECONDS)
        with ExitStack() as stack:
            try:
                stack.enter_context(file.acquire(blocking=wait))
            except Timeout:
                held = False
            else:
                held = True
            yield held

    def keep_writers_out(self, connection: Connection, tables: Sequence[Table]) -> None:
        """Nothing to do: there is one writer at a time."""

    def forbid_samples(self, connection: Connection) -> None:
        """Nothing to do: SQLite gathers none unasked."""

    def scrub(self) -> bool:
        # The first emptying only tells whether a long reader, such as a backup, is in the way.
        if not self.empty_log():
            return False
        with self._own_connection() as connection:
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            for table in scrubbed_tables():
                if not any(isinstance(column.type, Erasable) for column in table.columns):
                    _rewrite(connection, table)
            connection.exec_driver_sql("COMMIT")
        return self.empty_log()

    def empty_log(self) -> bool:
        with self._own_connection() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {SCRUB_PATIENCE_MS}")
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy

    @contextmanager
    def _own_connection(self) -> Iterator[Connection]:
        """A writer's connection that is not used again, so that its pragmas may be changed."""
        with self._turn(), self.connect() as connection:
            try:
                yield connection
            finally:
                connection.invalidate()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One connection of all threads and processes commits or checkpoints.

        SQLite lets a checkpoint run beside a commit, and before 3.51.3 that can corrupt the database:
        https://sqlite.org/wal.html#walresetbug
        """
        deadline = time.monotonic() + PATIENCE_SECONDS
        if not self._writer.acquire(timeout=PATIENCE_SECONDS):
            raise unavailable()
        try:
            while not lock_descriptor(self._writing_process, blocking=False):
                if time.monotonic() > deadline:
                    raise unavailable()
                time.sleep(POLL_SECONDS)
            try:
                yield
            finally:
                unlock_descriptor(self._writing_process)
        finally:
            self._writer.release()

    def _is_full(self, error: exc.DBAPIError) -> bool:
        return getattr(error.orig, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")


def _rewrite(connection: Connection, table: Table) -> None:
    """Rebalancing leaves copies of rows in the gaps of pages. Writing a table afresh zeroes those pages."""
    connection.exec_driver_sql(f"CREATE TEMP TABLE kept AS SELECT * FROM {table.name}")
    connection.exec_driver_sql(f"DELETE FROM {table.name}")
    connection.exec_driver_sql(f"INSERT INTO {table.name} SELECT * FROM kept")
    connection.exec_driver_sql("DROP TABLE kept")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY"):
        connection.execute(f"PRAGMA {pragma}")

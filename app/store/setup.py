"""Opening a database by its URL, and bringing its schema up to date."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL, Connection, inspect, select

from app.problems import Problem
from app.store.cipher import NO_KEY, Cipher
from app.store.database import Database
from app.store.encryption import bring_under_key, key_id, require_key
from app.store.postgres import Postgres
from app.store.sqlite import SQLite
from app.store.tables import gallery


def open_database(url: URL, cipher: Cipher = NO_KEY) -> Database:
    if url.get_backend_name() == "sqlite":
        return SQLite(Path(url.database or ""), cipher)
    return Postgres(url, cipher)


def require_site(url: URL) -> str:
    """The schema of a database that a server has used. It is neither created nor migrated."""
    if url.get_backend_name() != "sqlite" or Path(url.database or "").is_file():
        with closing(open_database(url)) as database, database.connect() as connection:
            schema = MigrationContext.configure(connection).get_current_revision()
            if schema and connection.scalar(select(gallery.c.id)):
                return schema
    detail = "No server has used this database. Set the server's RDLRR_DATA_DIR or RDLRR_DATABASE_URL."
    raise Problem(404, "no_site", detail)


@contextmanager
def open_site(url: URL, cipher: Cipher) -> Iterator[Database]:
    """The database of a server of this version, which may be running."""
    if require_site(url) != latest_schema():
        raise Problem(
            409, "other_version", "Another version of rdlrr serves this database. Use that version."
        )
    with closing(open_database(url, cipher)) as database:
        with database.connect() as connection:
            if not require_key(connection, cipher):
                database.cipher = NO_KEY  # the site is encrypted at its next start
        yield database


def count_people(database: Database) -> int:
    """In a database of any schema, or of none."""
    with database.connect() as connection:
        is_new = not inspect(connection).has_table(gallery.name)
        return 0 if is_new else connection.scalar(select(gallery.c.subjects)) or 0


@contextmanager
def migrating(database: Database) -> Iterator[Connection]:
    """A transaction that begins by bringing the schema and the encryption up to date."""
    with _upgrading(database) as connection:
        bring_under_key(database, connection, old=database.cipher)
        yield connection


def change_key(database: Database, old: Cipher) -> bool:
    """To that of the database's cipher, all or nothing. False if the site is under it already."""
    with _upgrading(database) as connection:
        present = key_id(connection)
        if present == database.cipher.key_id:
            return False
        if present not in (None, old.key_id):
            raise Problem(409, "wrong_encryption_key", "That is not the site's old key. Nothing was changed.")
        bring_under_key(database, connection, old)
        return True


def migrate(database: Database) -> None:
    with migrating(database):
        pass


def schemas() -> list[str]:
    """Every revision of the schema, the oldest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()][::-1]


def latest_schema() -> str:
    return schemas()[-1]


@contextmanager
def _upgrading(database: Database) -> Iterator[Connection]:
    """A transaction that begins by bringing the schema up to date. Replicas take turns at it."""
    with database.lock("migrate"), database.write() as connection:
        try:
            command.upgrade(_config(connection=connection), "head")
        except CommandError as error:
            detail = f"This database was made by a later rdlrr; upgrade to that version. ({error})"
            raise Problem(409, "schema_too_new", detail) from error
        database.forbid_samples(connection)
        yield connection


def _config(**attributes: object) -> Config:
    config = Config(attributes=attributes)
    config.set_main_option("script_location", "migrations:.")
    return config

"""Opening a database by its URL, and bringing its schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL

from app.problems import Problem
from app.store import revisions
from app.store.database import Database
from app.store.postgres import Postgres
from app.store.sqlite import SQLite


def open_database(url: URL) -> Database:
    return SQLite(Path(url.database or "")) if url.get_backend_name() == "sqlite" else Postgres(url)


def open_site(url: URL) -> Database:
    """The database of a server that may be running. It is neither created nor migrated."""
    advice = "No server has used this database. Set the server's RDLRR_DATA_DIR or RDLRR_DATABASE_URL."
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        raise Problem(404, "no_site", advice)
    database = open_database(url)
    with database.connect() as connection:
        schema = MigrationContext.configure(connection).get_current_revision()
    if schema == latest_schema() and database.first(revisions.HEAD):
        return database
    database.close()
    if schema in (None, latest_schema()):
        raise Problem(404, "no_site", advice)
    raise Problem(409, "other_version", "Another version of rdlrr serves this database. Use that version.")


def migrate(database: Database) -> None:
    """All or nothing, and once however many replicas start together."""
    with database.lock("migrate"), database.write() as connection:
        try:
            command.upgrade(_config(connection=connection), "head")
        except CommandError as error:
            detail = f"This database was made by a later rdlrr; upgrade to that version. ({error})"
            raise Problem(409, "schema_too_new", detail) from error


def latest_schema() -> str:
    return str(ScriptDirectory.from_config(_config()).get_current_head())


def _config(**attributes: object) -> Config:
    config = Config(attributes=attributes)
    config.set_main_option("script_location", "migrations:.")
    return config

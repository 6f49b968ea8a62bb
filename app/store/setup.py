"""Opening a database by its URL, and bringing its schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL

from app.problems import Problem
from app.store.database import Database
from app.store.postgres import Postgres
from app.store.sqlite import SQLite


def open_database(url: URL) -> Database:
    return SQLite(Path(url.database or "")) if url.get_backend_name() == "sqlite" else Postgres(url)


def migrate(database: Database) -> None:
    """All or nothing, and once however many replicas start together."""
    with database.lock("migrate"), database.write() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "migrations:.")
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            detail = f"This database was made by a later rdlrr; upgrade to that version. ({error})"
            raise Problem(409, "schema_too_new", detail) from error

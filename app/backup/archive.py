"""What an archive holds: a manifest, then each table as JSON lines that end with a blank one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from itertools import islice
from typing import IO, Any
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, create_model
from sqlalchemy import JSON, Column, ColumnDefault, Table, TypeDecorator, select

from app.backup.encryption import damaged, decrypting, encrypting
from app.backup.upgrades import FIRST_TABLES, row_upgrade, table_names
from app.problems import Problem
from app.store import photos, revisions, subjects, tables
from app.store.arrays import is_intact
from app.store.database import Database
from app.store.setup import latest_schema, schemas

Row = dict[str, Any]

# In the order in which a restore needs them, with the rows to hold in memory at a time.
# A new table may go anywhere, but the others keep their order.
BATCHES = {
    tables.tombstones: 500,
    tables.staff_lists: 500,
    tables.groups: 500,
    tables.holidays: 500,
    tables.doors: 500,
    tables.keys: 500,
    tables.receivers: 500,
    tables.shards: 500,
    tables.subjects: 500,
    tables.photos: 100,
    tables.learnt: 1,
    tables.atoms: 20,
    tables.audit: 500,
    tables.retention: 1,
}
END_OF_TABLE = b"\n"
_JSON = ConfigDict(
    ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants", extra="forbid"
)


class Origin(BaseModel):
    """The part of the manifest that no later version may change."""

    rdlrr: str
    schema_revision: str


class Manifest(Origin):
    taken_at: datetime
    input: str
    fingerprint: str | None
    revision: int
    subjects: int
    images: int
    tables: list[str] = FIRST_TABLES


@dataclass(frozen=True)
class Saved:
    manifest: Manifest
    damaged_faces: list[str]  # their owners' labels


class Archive:
    """An archive being read. Its tables can be taken once, in the order of BATCHES."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        first = self._line()
        origin = Origin.model_validate_json(first)
        if origin.schema_revision not in schemas():
            detail = f"rdlrr {origin.rdlrr} made this archive. Restore it with that version, or a later one."
            raise Problem(422, "other_version", detail)
        self.manifest = Manifest.model_validate_json(first)

    def batches(self, table: Table) -> Iterator[list[Row]]:
        """Its rows as today's schema has them. There are none if the table is newer than the archive."""
        schema = self.manifest.schema_revision
        if table.name not in table_names(schema, self.manifest.tables):
            return
        model, upgrade = _row_model(table), row_upgrade(schema, table.name)
        rows = (vars(model.model_validate_json(upgrade(line))) for line in iter(self._line, END_OF_TABLE))
        while batch := list(islice(rows, BATCHES[table])):
            yield batch

    def rows(self, table: Table) -> list[Row]:
        return [row for batch in self.batches(table) for row in batch]

    def _line(self) -> bytes:
        line = self._stream.readline()
        if not line.endswith(b"\n"):
            raise damaged()
        return line


@contextmanager
def open_archive(file: IO[bytes], passphrase: str) -> Iterator[Archive]:
    with decrypting(file, passphrase) as stream:
        yield Archive(stream)


def write_archive(database: Database, file: IO[bytes], passphrase: str) -> Saved:
    """One snapshot of the site, which goes on serving meanwhile."""
    with encrypting(file, passphrase) as stream, database.read() as connection:
        manifest = Manifest(
            rdlrr=version("rdlrr-face"),
            schema_revision=latest_schema(),
            taken_at=tables.now(),
            tables=[table.name for table in BATCHES],
            **revisions.head(connection)._asdict(),
        )
        stream.write(_as_line(manifest))
        owners: set[UUID] = set()
        for table, batch in BATCHES.items():
            model = _row_model(table)
            query = select(table).order_by(*table.primary_key).execution_options(yield_per=batch)
            with connection.execute(query) as rows:
                for row in rows:
                    stream.write(_as_line(model(**_without_damage(table, row._asdict()))))
                    if table is tables.photos and photos.is_damaged(row.face, row.checksum):
                        owners.add(row.subject_id)
            stream.write(END_OF_TABLE)
        return Saved(manifest, [person.subject for person in subjects.by_ids(connection, owners).values()])


def _without_damage(table: Table, row: Row) -> Row:
    """What is damaged but can be made again from the faces is left out."""
    if table is tables.photos and not is_intact(row["template"]):
        return row | {"template": photos.NO_TEMPLATE}
    if table is tables.learnt and not is_intact(row["arrays"]):
        return row | {"arrays": None}
    return row


def _as_line(model: BaseModel) -> bytes:
    return model.model_dump_json().encode() + b"\n"


def _row_model(table: Table) -> type[BaseModel]:
    fields: dict[str, Any] = {
        column.name: (_python_type(column), _default(column)) for column in table.columns
    }
    return create_model(table.name, __config__=_JSON, **fields)


def _default(column: Column[Any]) -> Any:
    """For the rows of an archive that is older than the column."""
    if isinstance(default := column.default, ColumnDefault):
        return Field(default_factory=lambda: default.arg(None) if default.is_callable else default.arg)
    return Field(None) if column.nullable else Field()


def _python_type(column: Column[Any]) -> Any:
    stored = column.type.impl_instance if isinstance(column.type, TypeDecorator) else column.type
    return Any if isinstance(stored, JSON) else stored.python_type | None

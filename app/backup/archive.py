"""What an archive holds: a manifest, then each table as JSON lines that end with a blank one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from itertools import islice
from typing import IO, Any

from pydantic import BaseModel, ConfigDict, create_model
from sqlalchemy import JSON, Column, Table, TypeDecorator, select

from app.backup.encryption import damaged, decrypting, encrypting
from app.problems import Problem
from app.store import revisions, tables
from app.store.database import Database
from app.store.setup import latest_schema

Row = dict[str, Any]

# In the order in which a restore needs them, with the rows to hold in memory at a time.
BATCHES = {
    tables.tombstones: 500,
    tables.doors: 500,
    tables.keys: 500,
    tables.shards: 500,
    tables.subjects: 500,
    tables.photos: 100,
    tables.learnt: 1,
    tables.audit: 500,
}
END_OF_TABLE = b"\n"
_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")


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


class Archive:
    """An archive being read. Its tables can be taken once, in the order of BATCHES."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        first = self._line()
        origin = Origin.model_validate_json(first)
        if origin.schema_revision != latest_schema():
            detail = f"rdlrr {origin.rdlrr} made this archive. Restore it with that version, then upgrade."
            raise Problem(422, "other_version", detail)
        self.manifest = Manifest.model_validate_json(first)

    def batches(self, table: Table) -> Iterator[list[Row]]:
        model = _row_model(table)
        rows = (vars(model.model_validate_json(line)) for line in iter(self._line, END_OF_TABLE))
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


def write_archive(database: Database, file: IO[bytes], passphrase: str) -> Manifest:
    """One snapshot of the site, which goes on serving meanwhile."""
    with encrypting(file, passphrase) as stream, database.read() as connection:
        manifest = Manifest(
            rdlrr=version("rdlrr-face"),
            schema_revision=latest_schema(),
            taken_at=tables.now(),
            **revisions.head(connection)._asdict(),
        )
        stream.write(_as_line(manifest))
        for table, batch in BATCHES.items():
            model = _row_model(table)
            query = select(table).order_by(*table.primary_key).execution_options(yield_per=batch)
            with connection.execute(query) as rows:
                stream.writelines(_as_line(model(**row._asdict())) for row in rows)
            stream.write(END_OF_TABLE)
    return manifest


def _as_line(model: BaseModel) -> bytes:
    return model.model_dump_json().encode() + b"\n"


def _row_model(table: Table) -> type[BaseModel]:
    fields = {column.name: _python_type(column) for column in table.columns}
    return create_model(table.name, __config__=_JSON, **fields)


def _python_type(column: Column[Any]) -> Any:
    stored = column.type.impl_instance if isinstance(column.type, TypeDecorator) else column.type
    return Any if isinstance(stored, JSON) else stored.python_type | None

"""The bytes that a database has on disk, as somebody who took the disk would see them."""

from pathlib import Path

import psycopg
from sqlalchemy import make_url, select

from app.gallery.learnt import seal_of
from app.store import tables
from app.store.arrays import unpack

_IN_FOLDER = """
    SELECT pg_read_binary_file(folder || name, 0, 1000000000, true)
    FROM (SELECT 'base/' || oid || '/' AS folder FROM pg_database WHERE datname = current_database()) own,
    pg_ls_dir(folder) name
"""


def database_files(url):
    """SQLite's file and log, or all the tables, indexes and catalogues of a PostgreSQL database."""
    if url.startswith("sqlite"):
        path = Path(make_url(url).database)
        return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CHECKPOINT")
        return b"".join(file or b"" for [file] in connection.execute(_IN_FOLDER, binary=True))


def pieces_of_faces(database, owner=None):
    """Pieces by which faces, templates and learnt arrays would be found in a file: all, or one person's."""
    own, others, seals = [], b"", []
    with database.read() as connection:
        for learnt in connection.scalars(select(tables.learnt.c.arrays)):
            own.append(learnt)
            seals.append(seal_of(unpack(learnt)))
        for photo in connection.execute(select(tables.photos)):
            if owner in (None, photo.subject_id):
                own += [photo.face, photo.template]
            else:
                others += photo.template
    pieces = (blob[start : start + 24] for blob in own for start in range(500, len(blob), len(blob) // 4))
    return seals + [piece for piece in pieces if len(set(piece)) > 16 and piece not in others]


def postgres_log(url):
    """The latest files of the write-ahead log."""
    latest = """
        SELECT pg_read_binary_file('pg_wal/' || name) FROM pg_ls_waldir()
        WHERE name <= pg_walfile_name(pg_current_wal_lsn()) ORDER BY name DESC LIMIT 4
    """
    with psycopg.connect(url) as connection:
        return b"".join(file for [file] in connection.execute(latest, binary=True))

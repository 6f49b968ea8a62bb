"""Spoiling stored bytes behind the server's back."""

from sqlalchemy import select, true, update

from app.store import tables


def cut(data):
    return data[: len(data) // 2]


def flip(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def empty(data):
    return b""


HARMS = (cut, flip, empty)


def stored(database, column):
    table = _table_of(column)
    with database.read() as connection:
        return connection.scalars(select(table.c[column]).order_by(*table.primary_key)).all()


def spoil(database, column, harm, photo_id=None):
    """That column of one photo, or of the only row that its table has."""
    table = _table_of(column)
    which = table.c.id == photo_id if photo_id and table is tables.photos else true()
    with database.write() as connection:
        data = connection.scalars(select(table.c[column]).where(which)).one()
        connection.execute(update(table).where(which).values({column: harm(data)}))


def _table_of(column):
    return tables.learnt if column == "arrays" else tables.photos

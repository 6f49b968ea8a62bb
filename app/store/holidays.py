"""The site's holidays, a row for each day."""

from datetime import date

from sqlalchemy import Connection, delete, insert, select

from app.store.tables import Record, holidays


def days(connection: Connection) -> set[date]:
    return set(connection.scalars(select(holidays.c.day)))


def find(connection: Connection, day: date) -> Record | None:
    return connection.execute(select(holidays).where(holidays.c.day == day)).first()


def page(connection: Connection, limit: int, after: date | None) -> list[Record]:
    query = select(holidays).order_by(holidays.c.day).limit(limit)
    return list(connection.execute(query.where(holidays.c.day > after) if after else query))


def add(connection: Connection, day: date, name: str) -> None:
    connection.execute(insert(holidays).values(day=day, name=name))


def remove(connection: Connection, day: date) -> None:
    connection.execute(delete(holidays).where(holidays.c.day == day))

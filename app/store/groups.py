"""Groups of people. People and doors list them by name, spelt as it is here."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID, uuid4, uuid5

from sqlalchemy import Connection, bindparam, delete, func, insert, select, true, update

from app.problems import Problem
from app.store.json_lists import elements, holds
from app.store.tables import Record, doors, groups, subjects
from kiosk.names import folded, nearest

_BY_NAME = select(groups).where(groups.c.folded == bindparam("folded"))
_FREE_TEXT = UUID("6c0f3f0e-5b1d-4c52-9d0a-7e0b8f6a2d41")


def id_of_free_text(name: str) -> UUID:
    """For a group of 0.1.0, which was only a name. So a site and its archives agree on which is which."""
    return uuid5(_FREE_TEXT, folded(name))


def create(connection: Connection, name: str, **values: Any) -> Record:
    values = {"id": uuid4(), "name": name, "folded": folded(name), **values}
    return connection.execute(insert(groups).returning(groups), values).one()


def get(connection: Connection, group_id: UUID) -> Record:
    if group := connection.execute(select(groups).where(groups.c.id == group_id)).first():
        return group
    raise Problem(404, "group_not_found", "There is no such group. It may have been removed.")


def by_name(connection: Connection, name: str) -> Record | None:
    return connection.execute(_BY_NAME, {"folded": folded(name)}).first()


def called(connection: Connection, name: str) -> Record:
    if group := by_name(connection, name):
        return group
    hint = "".join(f" Did you mean {group.name}?" for group in near(connection, name))
    raise Problem(404, "group_not_found", f"No group is called {name}.{hint}")


def near(connection: Connection, name: str) -> list[Record]:
    """The one that was most likely meant, or none."""
    everything = page(connection)
    meant = nearest(name, (group.name for group in everything))
    return [group for group in everything if group.name == meant]


def page(connection: Connection, limit: int | None = None, after: str | None = None) -> list[Record]:
    query = select(groups).order_by(groups.c.folded).limit(limit)
    return list(connection.execute(query.where(groups.c.folded > folded(after)) if after else query))


def sizes(connection: Connection, names: Iterable[str]) -> dict[str, int]:
    """How many people are in each of these groups that has any."""
    name = elements(subjects.c.groups).c.value
    query = select(name, func.count()).select_from(subjects).join(name.table, true())
    return dict(connection.execute(query.where(name.in_(list(names))).group_by(name)).all())


def members(connection: Connection, name: str) -> list[Record]:
    return list(connection.execute(select(subjects).where(holds(subjects.c.groups, name))))


def doors_admitting(connection: Connection, name: str) -> list[Record]:
    query = select(doors).where(holds(doors.c.groups, name)).order_by(doors.c.created_at, doors.c.id)
    return list(connection.execute(query))


def change(connection: Connection, group_id: UUID, **values: Any) -> Record:
    if "name" in values:
        values["folded"] = folded(values["name"])
    changed = update(groups).where(groups.c.id == group_id).values(values)
    return connection.execute(changed.returning(groups)).one()


def remove(connection: Connection, group_id: UUID) -> None:
    connection.execute(delete(groups).where(groups.c.id == group_id))

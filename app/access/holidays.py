"""Adding and removing holidays."""

from datetime import date

from app.problems import Problem
from app.store import audit, changes, holidays
from app.store.audit import Actor
from app.store.database import Database


def put(database: Database, actor: Actor, day: date, name: str) -> None:
    with database.lock("people"), database.write() as connection:
        if changed := changes.verbatim(holidays.find(connection, day), {"name": name}):
            holidays.remove(connection, day)
            holidays.add(connection, day, name)
            audit.record(connection, actor, "set_holiday", reason=str(day), changes=changed)


def remove(database: Database, actor: Actor, day: date) -> None:
    with database.lock("people"), database.write() as connection:
        if not (holiday := holidays.find(connection, day)):
            raise Problem(404, "holiday_not_found", f"{day} is not a holiday.")
        holidays.remove(connection, day)
        changed = changes.verbatim(holiday, {"name": None})
        audit.record(connection, actor, "remove_holiday", reason=str(day), changes=changed)

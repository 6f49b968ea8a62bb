"""A staff list in which everybody has a badge and a group, and nobody a photo."""

from collections.abc import Iterator

from app.staff.entries import NO_PHOTO
from bench.features.stopwatch import seconds
from bench.site import Admin

GROUPS = 20


def syncs(admin: Admin, people: int) -> Iterator[tuple[str, float]]:
    def sync(numbers: range, year: int) -> float:
        rows = (f"{n},Person {n},B{n},Team {n % GROUPS},{year}-01-31,{NO_PHOTO}" for n in numbers)
        file = ("staff.csv", "\n".join(["ID,Name,Badge,Groups,Expiry,Photo", *rows]))
        form = {"options": '{"sync": true}'}
        return seconds(lambda: admin.post("/staff-list", files={"file": file}, data=form).raise_for_status())

    turnover = people // 100
    later = range(turnover, people + turnover)
    yield "Staff list: the first import, s", sync(range(people), 2098)
    yield "Sync, nobody changes, s", sync(range(people), 2098)
    yield "Sync, 1% leave and 1% join, s", sync(later, 2098)
    yield "Sync, everybody changes, s", sync(later, 2099)

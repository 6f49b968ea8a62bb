"""`rdlrr holidays`"""

from datetime import timedelta

import click

from kiosk.answers import Holiday
from kiosk.commands.common import ServerGroup, connect, json_option
from kiosk.dates import parse_moment
from kiosk.terminal import note, say, say_json, say_table

MAX_DAYS = 366

until_option = click.option("--until", metavar="DATE", help="Every day up to and including this one.")


@click.group("holidays", cls=ServerGroup)
def command() -> None:
    """List, add and remove the site's holidays. On a holiday, only hours that name 'hol' begin."""


@command.command("list")
@json_option
def list_holidays(as_json: bool) -> None:
    """List holidays. This is the default."""
    holidays = list(connect().holidays())
    if as_json:
        say_json(holidays)
    else:
        _describe(holidays)


@command.command()
@click.argument("date")
@click.argument("name", default="Holiday")
@until_option
def add(date: str, name: str, until: str | None) -> None:
    """Add a holiday, as in `rdlrr holidays add 2030-12-25 Christmas`."""
    days, client = _days(date, until), connect()
    _describe([client.set_holiday(day, name) for day in days])
    for door in client.doors():
        others = [name for name in door["groups"] or ["anybody"] if name not in door["group_hours"]]
        if others and not door["hours"]:
            note(f"{door['name']} has no hours for {', '.join(others)}, so it admits them on holidays too.")


@command.command()
@click.argument("date")
@until_option
def remove(date: str, until: str | None) -> None:
    """Make a holiday an ordinary day again."""
    days, client = _days(date, until), connect()
    holidays = [holiday["day"] for holiday in client.holidays() if holiday["day"] in days]
    for day in holidays or days[:1]:  # with none, the server says so
        client.remove_holiday(day)
        say(f"Removed {day}.")


def _days(date: str, until: str | None) -> list[str]:
    first, last = (parse_moment(text).date() for text in (date, until or date))
    if not 0 <= (last - first).days < MAX_DAYS:
        raise click.UsageError("--until must be on or after DATE, and within a year of it.")
    return [str(first + timedelta(days=number)) for number in range((last - first).days + 1)]


def _describe(holidays: list[Holiday]) -> None:
    say_table(["day", "name"], ([holiday["day"], holiday["name"]] for holiday in holidays))

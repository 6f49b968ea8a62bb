"""`rdlrr attendance`"""

from pathlib import Path

import click

from kiosk.answers import AttendanceFilter
from kiosk.commands.common import NEW_FILE, connect, connection_options, json_option
from kiosk.commands.lookup import find_door, find_subject
from kiosk.dates import parse_moment
from kiosk.files import private_file
from kiosk.terminal import local_time, note, say_json, say_table


@click.command("attendance")
@click.option("--from", "first", metavar="DAY", help="As 2030-12-31. [default: the last day]")
@click.option("--to", "last", metavar="DAY", help="The last day to show. [default: today]")
@click.option("--day-starts", metavar="HH:MM", help="12:00 keeps a night shift in one day. [default: 00:00]")
@click.option("--door", help="Only this door.")
@click.option("--subject", help="Only this person.")
@click.option("--csv", "export", type=NEW_FILE, help="Write to this file instead.")
@json_option
@connection_options
def command(
    first: str | None,
    last: str | None,
    day_starts: str | None,
    door: str | None,
    subject: str | None,
    export: Path | None,
    as_json: bool,
) -> None:
    """Print each person's first and last grant, by day. Days are those of the site's time zone."""
    client = connect()
    filters = AttendanceFilter(
        first_day=first and parse_moment(first).date().isoformat(),
        last_day=last and parse_moment(last).date().isoformat(),
        day_starts=day_starts and day_starts.zfill(5),
        door_id=door and find_door(client, door)["id"],
        subject_id=subject and find_subject(client, subject)["subject_id"],
    )
    if export:
        with private_file(export) as file:
            client.export_attendance(file, **filters)
        note(f"Saved {export}")
    elif as_json:
        say_json(list(client.attendance(**filters)))
    else:
        say_table(
            ["day", "subject", "name", "first in", "last seen"],
            (
                [
                    row["day"],
                    row["subject"],
                    row["display_name"],
                    local_time(row["first_in"]),
                    local_time(row["last_seen"]),
                ]
                for row in client.attendance(**filters)
            ),
        )

"""`rdlrr restore`."""

import sys
from contextlib import closing
from itertools import starmap
from pathlib import Path
from typing import IO, Any

import click

from app.backup import Restored, open_archive, restore
from app.backup.passphrase import passphrase_option, read_passphrase
from app.gallery.people import scrub
from app.logs import configure_logs
from app.settings import Settings
from app.store.database import Database
from app.store.setup import count_people, open_database
from kiosk.commands.common import yes_option
from kiosk.errors import BadInput
from kiosk.hours import format_hours
from kiosk.terminal import count, headcount, local_time, note, say


@click.command("restore")
@click.argument("file", metavar="ARCHIVE", type=click.File("rb"))
@passphrase_option
@yes_option
def command(file: IO[bytes], passphrase_file: Path | None, yes: bool) -> None:
    """Replace the site's people and model with those in ARCHIVE; - is standard input.

    Run it with the server's settings. The server may be running, but doors stay shut until it ends. If it
    fails or is killed, nothing has changed. Where the site and the archive differ about who may come in, the
    stricter of the two holds.

    \b
    What the site has done since the backup, and what is left of it:
      Erased a person or a photo         Still erased
      Suspended, or recorded a refusal   Still so
      Changed a start or an expiry       The later start, the earlier expiry
      Changed a person's groups          Only those that they have in both
      Changed badges or a PIN            The site's, less any removed badge,
                                         and less a PIN that the archive lacks
      Renamed or reserved a group        Still so
      Changed a door's groups or hours   What both allow, or else the site's
      Made a door's checks stricter      Still so
      Changed how long faces are kept    The shorter time; all are erased now
      Changed a lock or a receiver       As the site has it
      Added a holiday                    Still there
      Removed a holiday                  Back, unless that would open a door
      Revoked a key                      Still revoked
      Made a key or a door               Still there: check after a break-in
      Set retention rules                Kept, and the days count afresh
      Logged events                      Kept, beside the archive's
      Enrolled a person or a photo       Gone
      Renamed a person or a door         As in the archive
      Removed a door                     Back, but its kiosk must pair again

    A person whose archived photos have all been erased stays, with no photo. Somebody whose access was
    changed, and who was then lost to an older archive, comes back suspended. If the site was started with
    another RDLRR_ADMIN_KEY, the archive's is revoked. An archive of a later version is refused.
    """
    settings = Settings.load()
    configure_logs(settings.log_level)
    passphrase = read_passphrase(passphrase_file, is_new=False)
    with (
        open_archive(file, passphrase) as archive,
        closing(open_database(settings.database, settings.cipher)) as database,
    ):
        taken_at = local_time(archive.manifest.taken_at.isoformat())
        note(f"This archive was taken at {taken_at}, and holds {headcount(archive.manifest.subjects)}.")
        if not yes:
            _confirm(database)
        _report(restore(database, archive), taken_at)
        scrub(database)


def _confirm(database: Database) -> None:
    if people := count_people(database):
        if not sys.stdin.isatty():
            raise BadInput(f"This site has {headcount(people)}. Pass --yes to replace them.")
        click.confirm(f"This site has {headcount(people)}. Replace them?", abort=True, err=True)


def _report(restored: Restored, taken_at: str | None) -> None:
    people, access = restored.people, restored.access
    say(f"Restored {headcount(people.subjects)} with {count(people.images, 'photo')}.")
    for number, what in (
        (people.still_erased, "People who stay erased"),
        (people.photos_still_erased, "Other photos that stay erased"),
        (access.still_revoked, "Keys that stay revoked"),
        (access.newer_keys, "Keys that are not in the archive and stay valid"),
        (people.removed, "People who must be enrolled again"),
    ):
        if number:
            say(f"{what}: {number:,}")
    for owner, everything in (("", people.kept), ("the door ", access.kept)):
        for kept in everything:
            say(f"Kept for {owner}{kept.name}: {'; '.join(starmap(_setting, kept.values.items()))}")
    if restored.receivers:
        say(f"Receivers that are now sent this site's events: {', '.join(restored.receivers)}")
    if not access.same_site:
        say(
            f"Erasures, revocations and limits on access made after {taken_at} can't be known, because this "
            "is not the database that the archive came from. Make them again before the doors are used."
        )
    if restored.needs_restart:
        say("Other weights or another version made this model. Restart the servers, which rebuilds it.")


def _setting(name: str, value: Any) -> str:
    match name:
        case "lock":  # whose secret stays off the screen
            return "its present lock" if value else "no lock"
        case "hours":
            return f"hours {' and '.join(map(format_hours, value))}"
        case "group_hours":
            return (
                "; ".join(f"{group}'s {_setting('hours', own)}" for group, own in value.items())
                or "no group hours"
            )
        case "pin":
            return "their present PIN" if value else "no PIN"
        case "wrong_pins":
            return count(value, "wrong PIN")
        case "groups" | "badges":
            return f"{name} {', '.join(value)}" if value else f"no {name}"
        case "starts_at" | "expires_at":
            return f"{name.replace('_', ' ')} {local_time(value.isoformat())}"
    return name if value is True else f'{name} "{value}"'

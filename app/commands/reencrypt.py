"""`rdlrr reencrypt`."""

import sys
from contextlib import closing

import click

from app.gallery.people import scrub
from app.logs import configure_logs
from app.settings import Settings
from app.store.cipher import Cipher, Keyed, read_key
from app.store.setup import change_key, open_database, require_site
from kiosk.errors import BadInput
from kiosk.terminal import say


@click.command("reencrypt")
def command() -> None:
    """Change the site's encryption key to the one in RDLRR_ENCRYPTION_KEY.

    Put the new key in the server's settings first, and run this with them. It asks for the old key,
    or reads it from standard input. Servers that have the old key refuse requests until restarted.
    """
    settings = Settings.load()
    configure_logs(settings.log_level)
    if not settings.encryption_key:
        raise BadInput("Set RDLRR_ENCRYPTION_KEY to the new key. `rdlrr secrets --encryption-key` makes one.")
    require_site(settings.database)
    with closing(open_database(settings.database, settings.cipher)) as database:
        changed = change_key(database, _old_key())
        scrub(database)
    say("The site has the new key. Restart the servers." if changed else "The site already has this key.")


def _old_key() -> Cipher:
    text = click.prompt("Old key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    try:
        return Keyed(read_key(text))
    except ValueError:
        raise BadInput("Give the old key as it stood in RDLRR_ENCRYPTION_KEY: 44 characters.") from None

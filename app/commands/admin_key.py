"""`rdlrr admin-key`: the way back in for an admin who has lost their key."""

import click

from app.access.keys import issue
from app.logs import configure_logs
from app.settings import Settings
from app.store.audit import Actor
from app.store.setup import open_site


@click.command("admin-key")
def command() -> None:
    """Print a new admin key. Run it with the server's settings; the server may be running."""
    settings = Settings.load()
    configure_logs(settings.log_level)
    with open_site(settings.database, settings.cipher) as database, database.write() as connection:
        _, secret = issue(connection, Actor(), "made by rdlrr admin-key", "admin")
    click.echo(secret)

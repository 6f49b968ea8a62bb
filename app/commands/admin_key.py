"""`rdlrr admin-key`: the way back in for an admin who has lost their key."""

from contextlib import closing

import click

from app.access.keys import issue
from app.logs import configure_logs
from app.problems import Problem
from app.settings import Settings
from app.store import groups
from app.store.audit import Actor
from app.store.setup import migrate, open_database


@click.command("admin-key")
def command() -> None:
    """Print a new admin key. Run it with the server's settings; the server may be running."""
    settings = Settings.load()
    configure_logs(settings.log_level)
    with closing(open_database(settings.database)) as database:
        migrate(database)
        if database.first(groups.HEAD) is None:
            detail = (
                "No server has used this database. Set the server's RDLRR_DATA_DIR or RDLRR_DATABASE_URL."
            )
            raise Problem(404, "no_site", detail)
        with database.write() as connection:
            _, secret = issue(connection, Actor(), "made by rdlrr admin-key", "admin")
    click.echo(secret)

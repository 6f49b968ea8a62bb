"""`rdlrr rebuild`."""

from contextlib import closing

import click

from app.gallery.people import scrub
from app.gallery.rebuild import rebuild
from app.logs import configure_logs
from app.main import open_gallery
from app.settings import Settings
from app.store import revisions, subjects
from app.store.setup import require_site
from kiosk.errors import BadInput
from kiosk.terminal import count, say


@click.command("rebuild")
@click.option(
    "--without-embedding",
    is_flag=True,
    help="Go on although the embedding network is missing. People are then recognised less often.",
)
def command(without_embedding: bool) -> None:
    """Make the model again from the stored faces. Nobody has to enrol again.

    Run it with the server's settings. Doors may stay shut until it ends.
    """
    settings = Settings.load()
    configure_logs(settings.log_level)
    require_site(settings.database)
    gallery = open_gallery(settings)
    with closing(gallery.database) as database:
        if without_embedding and gallery.embedder:
            raise BadInput("The embedding network is there, and a server would use it. Leave the option out.")
        damaged = rebuild(gallery, without_embedding=without_embedding)
        scrub(database)
        with database.read() as connection:
            head = revisions.head(connection)
            owners = subjects.by_ids(connection, {photo.subject_id for photo in damaged})
    say(f"Rebuilt {count(head.images - len(damaged), 'photo')}. Start the servers again to use them.")
    for person in owners.values():
        say(f"A stored face of {person.subject} is damaged, and is left out. Add a new photo of them.")

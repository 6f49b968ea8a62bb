"""Start-up: making the stored gallery one that this server can serve."""

import structlog

from app.faces import Face
from app.gallery.gallery import Gallery
from app.problems import Problem
from app.store import photos, revisions, shards
from app.store.arrays import pack

log = structlog.get_logger(__name__)


def adopt(gallery: Gallery) -> None:
    """Create the gallery, or rebuild it if other weights made it. Failed trainings get another try."""
    database, fingerprint = gallery.database, gallery.recogniser.fingerprint
    with gallery.exclusive():
        head = database.first(revisions.HEAD)
        if head is None:
            with database.write() as connection:
                revisions.create_head(connection, gallery.input, fingerprint)
        elif head.input != gallery.input:
            detail = (
                f"This gallery holds {head.input}. Set RDLRR_INPUT={head.input}, or use another database."
            )
            raise Problem(409, "input_mismatch", detail)
        elif head.fingerprint != fingerprint:
            log.warning(
                "rebuilding from the stored faces", images=head.images, was=head.fingerprint, now=fingerprint
            )
            _rebuild(gallery)
        else:
            _retry_failures(gallery)


def _rebuild(gallery: Gallery) -> None:
    """While there is no fingerprint no replica serves, so one that is cut short is merely begun again."""
    database = gallery.database
    with database.write() as connection:
        revisions.revise(connection, fingerprint=None)
        occupied = shards.occupied(connection)
    for shard_id in occupied:
        with database.read() as connection:
            stored = photos.faces_in_shard(connection, shard_id)
        templates = {photo.id: gallery.recogniser.describe(Face.from_bytes(photo.face)) for photo in stored}
        with database.write() as connection:
            revision = revisions.revise(connection)
            for photo_id, template in templates.items():
                photos.replace_template(connection, photo_id, pack(template))
            shards.void(connection, shard_id, revision)
            shards.change(connection, shard_id, revision)
    with database.write() as connection:
        revisions.revise(connection, fingerprint=gallery.recogniser.fingerprint)


def _retry_failures(gallery: Gallery) -> None:
    with gallery.database.read() as connection:
        failed = any(shard.error for shard in shards.everything(connection))
    if failed:
        with gallery.change() as connection:
            shards.request_training(connection, revisions.revise(connection), only_failed=True)

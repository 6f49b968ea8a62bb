"""Making again, from the stored faces, all that is derived from them: for other weights, or after damage."""

from collections.abc import Collection
from uuid import UUID

import structlog
from sqlalchemy import Connection

from app.faces.weights import SFACE
from app.gallery import templates
from app.gallery.gallery import Gallery
from app.gallery.loading import HeldShard
from app.gallery.shards import split_if_large
from app.problems import Problem
from app.store import audit, photos, revisions, shards
from app.store.arrays import pack
from app.store.audit import Actor
from app.store.setup import migrating
from app.store.tables import Record

log = structlog.get_logger(__name__)


def prepare(gallery: Gallery) -> None:
    """Make the database one that this server can serve. If that fails or is killed, nothing has changed."""
    with gallery.exclusive(), migrating(gallery.database) as connection:
        head = revisions.claim(connection, gallery.input, gallery.fingerprint)
        _require_input(gallery, head)
        _require_network(gallery, head)
        if head.fingerprint != gallery.fingerprint:
            _rebuild(gallery, connection, head)
        elif any(shard.error for shard in shards.everything(connection)):
            shards.request_training(connection, revisions.revise(connection), only_failed=True)


def rebuild(gallery: Gallery, *, without_embedding: bool) -> list[Record]:
    """Rebuild it whether it needs that or not. Gives the photos whose faces are damaged."""
    with gallery.exclusive(), migrating(gallery.database) as connection:
        head = revisions.lock_head(connection)
        _require_input(gallery, head)
        if not without_embedding:
            _require_network(gallery, head)
        return _rebuild(gallery, connection, head)


def mend(gallery: Gallery) -> None:
    """Replace the damaged rows that this replica met when it loaded the model."""
    for shard_id, held in gallery.live.latest().shards.items():
        if held.is_damaged:
            mend_shard(gallery, shard_id, held)


def mend_shard(gallery: Gallery, shard_id: UUID, held: HeldShard) -> None:
    with gallery.change() as connection:
        if shards.occupied(connection).get(shard_id) == held.revision:  # or it will be loaded anew
            _remake(gallery, connection, held.damaged_templates)
            shards.reset(connection, shard_id, revisions.revise(connection))


def _require_input(gallery: Gallery, head: Record) -> None:
    if head.input != gallery.input:
        detail = f"This gallery holds {head.input}. Set RDLRR_INPUT={head.input}, or use another database."
        raise Problem(409, "input_mismatch", detail)


def _require_network(gallery: Gallery, head: Record) -> None:
    had = templates.had_network(head.fingerprint, head.input)
    if had and not templates.had_network(gallery.fingerprint, gallery.input):
        detail = (
            f"This gallery uses an embedding network, and {SFACE.name} is missing. Nothing was changed. "
            f"{gallery.weights.advice(SFACE)} To go on without it, and recognise people less often, "
            "run `rdlrr rebuild --without-embedding`."
        )
        raise Problem(503, "no_embedding", detail)


def _rebuild(gallery: Gallery, connection: Connection, head: Record) -> list[Record]:
    log.warning(
        "rebuilding from the stored faces", images=head.images, was=head.fingerprint, now=gallery.fingerprint
    )
    revision = revisions.revise(connection, fingerprint=gallery.fingerprint)
    for shard_id in shards.occupied(connection):
        split_if_large(connection, shard_id, revision)
    damaged = []
    for shard_id in shards.occupied(connection):
        damaged += _remake(gallery, connection, [photo.id for photo in photos.in_shard(connection, shard_id)])
        shards.reset(connection, shard_id, revision)
    revisions.mark_unscrubbed(connection)  # so that SQLite's log, now as large as the gallery, is emptied
    lacks_network = gallery.input == "photos" and not gallery.embedder
    audit.note(connection, Actor(), "rebuild", reason="without embedding" if lacks_network else None)
    return damaged


def _remake(gallery: Gallery, connection: Connection, photo_ids: Collection[UUID]) -> list[Record]:
    """Store their templates anew. A photo whose face is damaged is kept with none, and given back."""
    damaged = []
    for photo in photos.faces(connection, photo_ids):
        if template := templates.remake(gallery.recogniser, photo):
            photos.replace_template(connection, photo, pack(template))
        else:
            photos.drop_template(connection, photo.id)
            log.error("a stored face is damaged", subject_id=str(photo.subject_id), image_id=str(photo.id))
            audit.note(connection, Actor(), "damaged_image", subject_id=photo.subject_id, target_id=photo.id)
            damaged.append(photo)
    return damaged

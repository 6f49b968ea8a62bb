"""Training in the background: one shard at a time, on one replica at a time."""

from datetime import timedelta
from functools import partial
from uuid import UUID

import structlog

from app import metrics
from app.gallery.gallery import Gallery
from app.gallery.learnt import Packed
from app.gallery.live import Version
from app.gallery.rebuild import mend
from app.recognition import Member, Shard
from app.store import audit, revisions, shards
from app.store.audit import Actor
from app.store.database import Database

QUIET = timedelta(seconds=2)  # a shard is left alone until it has not changed for this long

log = structlog.get_logger(__name__)


def train_next(gallery: Gallery) -> bool:
    """Train one shard, if one is due and nobody else is training. True if this call did."""
    mend(gallery)
    if _due(gallery) is None:
        return False
    with gallery.database.lock("trainer", wait=False) as elected:
        shard_id = _due(gallery) if elected else None
        if shard_id is None:
            return False
        gallery.live.ask(gallery.live.latest(), partial(_train, gallery, shard_id))
    gallery.live.latest()  # here, so that no request has to load it
    return True


def retrain_all(gallery: Gallery, actor: Actor) -> None:
    with gallery.change() as connection:
        shards.request_training(connection, revisions.revise(connection))
        audit.record(connection, actor, "retrain")


def hurry(database: Database, shard_id: UUID | None) -> dict[UUID, int]:
    """Skip the quiet spell for a shard, or for all. Gives what to ask `is_done` about."""
    with database.write(durable=False) as connection:
        revisions.lock_head(connection)
        return shards.hurry(connection, shard_id)


def is_done(database: Database, awaited: dict[UUID, int]) -> bool:
    with database.connect() as connection:
        return shards.have_trained(connection, awaited)


def _due(gallery: Gallery) -> UUID | None:
    with gallery.database.connect() as connection:
        return shards.next_due(connection, QUIET)


def _members(version: Version, shard_id: UUID) -> list[Member]:
    held = version.shards.get(shard_id)
    return version.source.members(held.shard.people) if held and held.shard else []


def _train(gallery: Gallery, shard_id: UUID, version: Version) -> None:
    if not (members := _members(version, shard_id)):  # all are erased, or their faces are damaged
        _conclude(gallery, shard_id, version, None, error=None)
        return
    try:
        with metrics.TRAIN.time():
            training = gallery.recogniser.train(members)
        Shard.as_trained(training.learnt)  # what can't be loaded must not be published
    except Exception as error:
        log.exception("training failed", shard_id=str(shard_id))
        metrics.TRAININGS.labels("failed").inc()
        _conclude(gallery, shard_id, version, None, error=f"{type(error).__name__}: {error}")
        return
    report = {"iterations": training.iterations, "residuals": training.residuals, "error": None}
    outcome = "published" if _conclude(gallery, shard_id, version, Packed.of(training), **report) else "stale"
    metrics.TRAININGS.labels(outcome).inc()
    log.info("trained", shard_id=str(shard_id), people=len(members), outcome=outcome)


def _conclude(
    gallery: Gallery, shard_id: UUID, version: Version, packed: Packed | None, **report: object
) -> bool:
    with gallery.change() as connection:
        current = shards.conclude(connection, shard_id, version.revision, **report)
        if current and packed:
            shards.publish(connection, shard_id, packed.learnt, packed.atoms)
        return current

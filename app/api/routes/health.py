"""For orchestrators and monitoring."""

from fastapi import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy import false

from app import metrics
from app.api.guard import Call, allow, guarded_router
from app.api.site_metrics import SiteMetrics
from app.gallery.status import training_status
from app.problems import Problem
from app.store import revisions
from app.store.tables import now

# A standby refuses this, though it locks no row.
TAKES_WRITES = revisions.HEAD.where(false()).with_for_update()

router = guarded_router("health")


@router.get("/healthz")
@allow(lane=None)
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@router.get("/readyz")
@allow()
async def ready(call: Call) -> dict[str, str]:
    """200 when this replica can answer, even from an empty gallery."""
    site, gallery = call.site, call.site.gallery
    await site.look_up(lambda: site.database.first(TAKES_WRITES))
    await site.lanes["records"].run(gallery.live.latest)
    if gallery.input == "photos" and gallery.reader.detector_name is None:
        raise Problem(503, "no_detector", "The server has no face detector. `rdlrr model` says what to do.")
    return {"status": "ready"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
@allow("admin", "viewer")
def show_metrics(call: Call) -> Response:
    """In Prometheus's text format."""
    model = training_status(call.site.database)
    metrics.MODEL_VERSION.set(model.version)
    metrics.MODEL_AGE.set((now() - model.revised_at).total_seconds())
    metrics.SUBJECTS.set(model.subjects)
    metrics.GROUPS.labels("trained").set(model.groups_trained)
    metrics.GROUPS.labels("failed").set(model.groups_failed)
    metrics.GROUPS.labels("waiting").set(model.groups - model.groups_trained - model.groups_failed)
    text = generate_latest() + generate_latest(SiteMetrics(call.site.database))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

"""The model: how it stands, retraining it, and its arrays."""

import asyncio
import time
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, get_args
from uuid import UUID

from fastapi import Query, Response

from app.api.export import ZIP, zip_file
from app.api.guard import Call, allow, guarded_router
from app.api.site import Site
from app.faces import Input
from app.gallery import trainer
from app.gallery.export import export_arrays
from app.gallery.gallery import Gallery
from app.gallery.status import TrainingStatus, training_status
from app.recognition import Method

WAIT_SECONDS = 600
POLL_SECONDS = 0.05

router = guarded_router("model")

Wait = Annotated[bool, Query(description="Answer after training, or after ten minutes")]


@dataclass(frozen=True)
class WeightsFile:
    name: str
    purpose: str
    present: bool
    advice: str | None


@dataclass(frozen=True)
class ModelStatus(TrainingStatus):
    input: Input
    stranger_rate: float
    threshold: float
    thresholds: dict[Method, float]
    tuning: dict[str, float]
    detector: str | None
    embedding: str | None
    weights: list[WeightsFile]
    damaged_images: int


@router.get("/model")
@allow("admin", "enroller", "viewer")
def show_model(call: Call) -> ModelStatus:
    """People are trained in shards of about 256 photos, which `groups` counts.

    | `state` | Meaning |
    |---|---|
    | `empty` | Nobody is enrolled |
    | `training` | An enrolment, erasure or retraining has not been cleared up yet. Identify works meanwhile |
    | `ready` | Every shard is trained |
    | `failed` | A shard's training failed, and `error` says how. What it had before still serves |

    A shard is trained once it has not changed for two seconds, and split when it has grown by half. A failed
    one is tried again at its next change, on /model/retrain and at the next start. `version` rises with every
    change of photos and every training. `iterations` and `residuals` are the largest among the shards.
    `damaged_images` counts the photos that are left out because their stored face is damaged.
    """
    return _status(call.site.gallery)


@router.post("/model/retrain")
@allow("admin")
async def retrain(call: Call, wait: Wait = False) -> ModelStatus:
    """Train every shard again, with the present lambda and alpha."""
    site = call.site
    await site.lanes["records"].run(trainer.retrain_all, site.gallery, call.caller)
    site.trainer.wake()
    if wait:
        await trained(site, None)
    return await site.lanes["records"].run(_status, site.gallery)


@router.get("/model/export", response_class=Response, responses=ZIP)
@allow("admin")
def export_model(call: Call) -> Response:
    """D, W and the rest of each trained shard, as .npz: `group0/D`, `group0/W` and so on."""
    return zip_file("model.npz", partial(export_arrays, call.site.database, call.caller))


async def trained(site: Site, shard_id: UUID | None) -> int:
    """The model's version once a shard, or every shard, has been trained. Waiting holds no thread."""
    lane, deadline = site.lanes["keys"], time.monotonic() + WAIT_SECONDS
    awaited = await site.lanes["records"].run(trainer.hurry, site.database, shard_id)
    site.trainer.wake()
    while not await lane.run(trainer.is_done, site.database, awaited) and time.monotonic() < deadline:
        await asyncio.sleep(POLL_SECONDS)
    return (await site.lanes["records"].run(site.gallery.live.latest)).revision


def _status(gallery: Gallery) -> ModelStatus:
    training, tuning = training_status(gallery.database), gallery.tuning
    version = gallery.live.at(training.version)
    threshold = version.model.threshold()
    weights = gallery.weights.status() if gallery.input == "photos" else []
    return ModelStatus(
        **asdict(training),
        input=gallery.input,
        stranger_rate=tuning.stranger_rate,
        threshold=threshold,
        thresholds=dict.fromkeys(get_args(Method), threshold),
        tuning={"lambda": tuning.lam, "alpha": tuning.alpha, "gamma": tuning.gamma},
        detector=gallery.reader.detector_name,
        embedding=gallery.embedder.name if gallery.embedder else None,
        weights=[
            WeightsFile(file.name, file.purpose, file.path is not None, file.advice) for file in weights
        ],
        damaged_images=version.damaged_images,
    )

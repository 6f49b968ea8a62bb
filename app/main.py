"""Wiring: from settings to a database, a gallery and the application that serves them."""

import gc

from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from app.api.application import create_api
from app.api.site import Site
from app.faces import Weights
from app.gallery.gallery import Gallery
from app.logs import configure_logs
from app.settings import Settings
from app.store.setup import open_database
from app.web.pages import with_pages


def open_gallery(settings: Settings) -> Gallery:
    """It writes nothing: `prepare` does that, once a start can no longer be refused."""
    weights = Weights(settings.model_dir, settings.cache_dir)
    if settings.input == "photos":
        weights.fetch()
    threadpool_limits(1)  # requests run side by side, so threads within one would only contend
    database = open_database(settings.database, settings.cipher)
    return Gallery(database, settings.input, weights, settings.tuning)


def create_app(settings: Settings, gallery: Gallery) -> FastAPI:
    return with_pages(create_api(Site(settings, gallery)))


def lasting_app(settings: Settings, gallery: Gallery) -> FastAPI:
    """The application of a process that does nothing else."""
    app = create_app(settings, gallery)
    gallery.live.latest()
    gc.freeze()  # or every full collection would walk the libraries and the gallery while doors wait
    return app


def worker() -> FastAPI:
    """One of the processes of `rdlrr serve --workers N`."""
    settings = Settings.load()
    configure_logs(settings.log_level)
    return lasting_app(settings, open_gallery(settings))

"""`rdlrr models`: fetch the pretrained weights and check them."""

import click

from app.faces import Weights
from app.faces.weights import PRETRAINED_FILES
from app.settings import Settings
from kiosk.terminal import say


@click.command("models")
def command() -> None:
    """Download the weights that are missing, and list them all. Fails if any is missing or altered.

    A download is kept only if its SHA-256 is the expected one. The server does the same at its start, and
    goes on with what it has. With RDLRR_MODEL_DIR set, nothing is downloaded.
    """
    settings = Settings.load()
    weights = Weights(settings.model_dir, settings.cache_dir)
    weights.fetch()
    all_well = True
    for file in PRETRAINED_FILES:
        path = weights.path(file)
        if path and file.matches(path.read_bytes()):
            say(f"{file.purpose}: {path}")
        else:
            fault = "not the maker's file" if path else "missing"
            say(f"{file.purpose}: {fault}. {weights.advice(file)}")
            all_well = False
    if not all_well:
        raise SystemExit(1)

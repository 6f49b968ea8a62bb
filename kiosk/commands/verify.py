"""`rdlrr verify`"""

from pathlib import Path

import click

from kiosk.commands.common import EXISTING_FILE, connect, connection_options, json_option
from kiosk.commands.identify import save_option, show
from kiosk.files import read_photo


@click.command("verify")
@click.argument("subject")
@click.argument("photo", type=EXISTING_FILE)
@json_option
@save_option
@connection_options
def command(subject: str, photo: Path, as_json: bool, save: Path | None) -> None:
    """Say whether PHOTO shows SUBJECT. It exits with 0 only if it does."""
    answer = connect().verify(subject, read_photo(photo), images=as_json or save is not None)
    show(answer, as_json, save)
    if answer["decision"] != "match":
        raise SystemExit(1)

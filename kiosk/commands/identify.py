"""`rdlrr identify`"""

from pathlib import Path
from typing import get_args

import click

from kiosk.answers import Identification, Method
from kiosk.commands.common import EXISTING_FILE, NEW_FILE, connect, connection_options, json_option
from kiosk.files import read_photo
from kiosk.terminal import note, say, say_fields, say_json

CANDIDATES_SHOWN = 3

save_option = click.option("--save", type=NEW_FILE, help="Write X, DZ and E side by side, as a PNG or JPEG.")


@click.command("identify")
@click.argument("photo", type=EXISTING_FILE)
@json_option
@save_option
@click.option("--method", type=click.Choice(get_args(Method)), default="fused", show_default=True)
@connection_options
def command(photo: Path, as_json: bool, save: Path | None, method: Method) -> None:
    """Say who is in PHOTO, or "unknown"."""
    answer = connect().identify(read_photo(photo), images=as_json or save is not None, method=method)
    show(answer, as_json, save)


def show(answer: Identification, as_json: bool, save: Path | None) -> None:
    if as_json:
        say_json(answer)
    else:
        name = f" ({answer['display_name']})" if answer["display_name"] else ""
        say(f"match: {answer['subject']}{name}" if answer["decision"] == "match" else "unknown")
        candidates = (answer.get("candidates") or [])[:CANDIDATES_SHOWN]
        fields = {field: answer.get(field) for field in ("reason", "score", "threshold", "occlusion")}
        fields["candidates"] = {each["subject"]: each["score"] for each in candidates} or None
        say_fields({field: value for field, value in fields.items() if value is not None})
    if save:
        from kiosk.pictures import save_side_by_side  # Pillow is slow to import

        save_side_by_side(answer, save)
        note(f"Saved {save}")

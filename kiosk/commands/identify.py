"""`rdlrr identify`"""

from pathlib import Path
from typing import get_args

import click

from kiosk.answers import Faces, Identification, Method
from kiosk.commands.common import EXISTING_FILE, NEW_FILE, connect, connection_options, json_option
from kiosk.files import read_photo
from kiosk.terminal import note, say, say_fields, say_json, say_table

CANDIDATES_SHOWN = 3

save_option = click.option("--save", type=NEW_FILE, help="Write X, DZ and E side by side, as a PNG or JPEG.")


@click.command("identify")
@click.argument("photo", type=EXISTING_FILE)
@json_option
@save_option
@click.option("--method", type=click.Choice(get_args(Method)), default="fused", show_default=True)
@click.option("--faces", type=click.Choice(get_args(Faces)), default="all", show_default=True)
@connection_options
def command(photo: Path, as_json: bool, save: Path | None, method: Method, faces: Faces) -> None:
    """Say whose is the nearest face in PHOTO, or "unknown". If there are more faces, list them all."""
    images = as_json or save is not None
    show(connect().identify(read_photo(photo), images=images, method=method, faces=faces), as_json, save)


def show(answer: Identification, as_json: bool, save: Path | None) -> None:
    if as_json:
        say_json(answer)
    else:
        say(_verdict(answer))
        candidates = (answer.get("candidates") or [])[:CANDIDATES_SHOWN]
        fields = {field: answer.get(field) for field in ("reason", "score", "threshold", "occlusion")}
        fields["candidates"] = {each["subject"]: each["score"] for each in candidates} or None
        say_fields({field: value for field, value in fields.items() if value is not None})
        if len(faces := answer.get("faces") or []) > 1:
            _list(faces, answer["faces_seen"])
    if save:
        from kiosk.pictures import save_side_by_side  # Pillow is slow to import

        save_side_by_side(answer, save)
        note(f"Saved {save}")


def _verdict(answer: Identification) -> str:
    name = f" ({answer['display_name']})" if answer["display_name"] else ""
    return f"match: {answer['subject']}{name}" if answer["decision"] == "match" else "unknown"


def _list(faces: list[Identification], seen: int) -> None:
    say("")
    say(
        f"The largest {len(faces)} of {seen} faces:" if seen > len(faces) else f"{seen} faces, largest first:"
    )
    rows = ([_verdict(each), each["score"], *map(round, each["face"]["box"])] for each in faces)
    say_table(["decision", "score", "x", "y", "width", "height"], rows)

"""`rdlrr demo`: the whole story on sample faces, in a gallery that is gone afterwards."""

import io
from pathlib import Path

import click
from PIL import Image, ImageDraw

from app.orl import photos_by_person
from app.scratch import scratch_server
from kiosk import Client, Photo
from kiosk.answers import Identification
from kiosk.pictures import save_side_by_side
from kiosk.terminal import say

PEOPLE = 10
PHOTOS_EACH = 6


@click.command("demo")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="rdlrr-demo.png",
    show_default=True,
    help="Where to save the picture.",
)
def command(output: Path) -> None:
    """Enrol sample faces, identify one in a scarf, turn a stranger away, and save what was seen."""
    people = [(name, photos) for name, photos in photos_by_person().items() if len(photos) > PHOTOS_EACH]
    visitor, their_photos = people[5]  # somebody who is known in a scarf even without the embedding
    stranger, strangers_photos = people[PEOPLE]
    say("Starting a server with an empty gallery.")
    with scratch_server(RDLRR_INPUT="photos") as server, Client(server.url, server.key) as client:
        say(f"Enrolling {PEOPLE} people from the ORL photos (Olivetti Research Laboratory).")
        for number, (name, paths) in enumerate(people[:PEOPLE], start=1):
            photos = [Photo(path.name, path.read_bytes()) for path in paths[:PHOTOS_EACH]]
            client.enroll(name, photos, force=True, wait=number == PEOPLE)

        new_photo = their_photos[PHOTOS_EACH].read_bytes()
        bare = client.identify(new_photo)
        say(f"A new photo of {visitor}: {_verdict(bare)}")
        covered = client.identify(_in_a_scarf(new_photo, bare["face"]["landmarks"]), images=True)
        say(f"The same photo in a scarf: {_verdict(covered)}")
        unknown = client.identify(strangers_photos[0].read_bytes())
        say(f"{stranger}, who is not enrolled: {_verdict(unknown)}")
    save_side_by_side(covered, output)
    say(f"Saved the covered face, the recovered face and their difference as {output}")


def _verdict(answer: Identification) -> str:
    who = f"this is {answer['subject']}" if answer["decision"] == "match" else "unknown"
    return f"{who} (score {answer['score']:.1f}; a match needs {answer['threshold']:.1f})"


def _in_a_scarf(photo: bytes, landmarks: list[list[float]]) -> bytes:
    """From the tip of the nose down."""
    image = Image.open(io.BytesIO(photo))
    ImageDraw.Draw(image).rectangle((0, landmarks[2][1], *image.size), fill=40)
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()

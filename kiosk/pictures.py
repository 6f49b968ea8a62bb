"""What the server saw, as one picture."""

from base64 import b64decode
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from kiosk.answers import Identification
from kiosk.errors import BadInput
from kiosk.files import private_file

PANEL_WIDTH = 240
GAP = 12
LABEL_HEIGHT = 30


def side_by_side(answer: Identification) -> Image.Image:
    """X, DZ, E and the cover, enlarged and labelled. A panel that the server withheld is left out."""
    whose = "the recovered face" if answer["decision"] == "match" else "only the nearest person"
    encoded = {
        "X: what was seen": answer["aligned_image"],
        f"DZ: {whose}": answer["recovered_image"],
        "E: their difference": answer["error_image"],
        "What was hidden": answer["cover_image"],
    }
    panels = {label: Image.open(BytesIO(b64decode(png))) for label, png in encoded.items() if png}
    if not panels:
        raise BadInput("The answer holds no pictures. Ask for them with images=True.")
    columns, rows = next(iter(panels.values())).size
    height = PANEL_WIDTH * rows // columns
    sheet = Image.new("L", (GAP + len(panels) * (PANEL_WIDTH + GAP), GAP + height + LABEL_HEIGHT), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    for place, (label, panel) in enumerate(panels.items()):
        left = GAP + place * (PANEL_WIDTH + GAP)
        sheet.paste(panel.resize((PANEL_WIDTH, height), Image.Resampling.BICUBIC), (left, GAP))
        draw.text((left + PANEL_WIDTH / 2, GAP + height + LABEL_HEIGHT / 2), label, "black", font, "mm")
    return sheet


def save_side_by_side(answer: Identification, path: Path) -> None:
    """Write `side_by_side` to a private file, in the format that its suffix names."""
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise BadInput(f"{path} should end in .png or .jpg.")
    with private_file(path) as file:
        side_by_side(answer).save(file)

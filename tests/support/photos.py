"""Photos made from other photos."""

import io

from PIL import Image, ImageDraw


def side_by_side(*faces, height=400):
    """A PNG of (path, width) pairs, from left to right."""
    sheet, left = Image.new("RGB", (sum(width for _, width in faces), height), "grey"), 0
    for path, width in faces:
        with Image.open(path) as photo:
            sheet.paste(photo.resize((width, width * photo.height // photo.width)), (left, 0))
        left += width
    return _png(sheet)


def in_a_scarf(path):
    """An ORL photo, covered from below the nose."""
    with Image.open(path) as photo:
        covered = photo.copy()
    ImageDraw.Draw(covered).rectangle((0, 75, *covered.size), fill=40)
    return _png(covered)


def _png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()

"""An image as the file that is uploaded."""

from io import BytesIO

from PIL import Image


def jpeg(image: Image.Image, quality: int) -> bytes:
    image.save(file := BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def png(image: Image.Image) -> bytes:
    image.save(file := BytesIO(), "PNG")
    return file.getvalue()

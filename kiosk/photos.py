"""A photo in any form that a program holds it, as a file to upload.

A URL is never fetched. An array is height × width, or height × width × 3 in RGB order, from 0 to 255 or from
0 to 1. Pixels are sent without loss, or as a JPEG if they are in colour and over 4 megapixels.
"""

import os
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from kiosk.errors import BadInput
from kiosk.files import MAX_PHOTO_BYTES, as_unicode, read_photo

if TYPE_CHECKING:
    from PIL import Image  # slow to import, and a path needs none of it

LOSSLESS_PIXELS = 4_000_000  # a larger colour picture goes as a JPEG, or it could pass the upload limit
PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


class Photo(NamedTuple):
    """A file's bytes, and the name that the answer to an enrolment calls them by."""

    name: str
    data: bytes


@runtime_checkable
class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Pixels(Protocol):
    """A NumPy array or a Pillow image."""

    @property
    def __array_interface__(self) -> Any: ...


AnyPhoto = Photo | bytes | bytearray | memoryview | str | os.PathLike[str] | Readable | Pixels


def as_photo(photo: AnyPhoto, name: str = "photo") -> Photo:
    """`name` is for a photo that has none of its own."""
    match photo:
        case Photo():
            return photo
        case bytes() | bytearray() | memoryview():
            return Photo(name, bytes(photo))
        case str() | os.PathLike():
            return Photo(_file_name(photo), read_photo(Path(photo)))
        case Readable():
            path = getattr(photo, "name", None)
            return Photo(_file_name(path) if isinstance(path, str) else name, _contents(photo))
        case _ if _has_pixels(photo):
            return Photo(name, _encoded(photo))
    raise BadInput(
        f"A photo is a path, bytes, an open file, a Pillow image or an array, not {type(photo).__name__}."
    )


def as_photos(photos: AnyPhoto | Iterable[AnyPhoto]) -> list[Photo]:
    """One photo or several. Bytes, a file and an array can be iterated too, but each is one photo."""
    is_one = isinstance(photos, Photo | bytes | bytearray | memoryview | str | Readable) or _has_pixels(
        photos
    )
    several: Iterable[Any] = photos if isinstance(photos, Iterable) and not is_one else [photos]
    return [as_photo(photo, f"photo-{number}") for number, photo in enumerate(several, 1)]


def _has_pixels(photo: object) -> bool:
    """Asks the class, because a Pillow image would copy all its pixels to answer."""
    return hasattr(type(photo), "__array_interface__")


def _file_name(path: str | os.PathLike[str]) -> str:
    return as_unicode(Path(path).name)


def _contents(file: Readable) -> bytes:
    data = bytearray()
    try:
        while part := file.read(MAX_PHOTO_BYTES + 1 - len(data)):  # a pipe or a socket gives it in parts
            data += part
    except (TypeError, UnicodeDecodeError):
        raise BadInput("The file is open as text. Open it with 'rb'.") from None
    if len(data) > MAX_PHOTO_BYTES:
        raise BadInput(f"The file is larger than {MAX_PHOTO_BYTES >> 20} MiB.")
    return bytes(data)


def _encoded(pixels: Pixels) -> bytes:
    from PIL import ExifTags, Image

    image = pixels if isinstance(pixels, Image.Image) else _image_of(pixels)
    image.load()
    upright = Image.Exif()  # a phone's photo lies on its side without this, and needs no other tag
    upright[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    file = BytesIO()
    if image.mode == "RGB" and image.width * image.height > LOSSLESS_PIXELS:
        image.save(file, "JPEG", exif=upright, quality=95)
    elif image.mode in PNG_MODES:
        image.save(file, "PNG", exif=upright, compress_level=1)
    else:
        image.save(file, "TIFF", exif=upright)
    return file.getvalue()


def _image_of(pixels: Pixels) -> "Image.Image":
    import numpy as np  # whoever has an array has NumPy
    from PIL import Image

    array = np.asarray(pixels)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or not array.size:
        raise BadInput(f"An array is height × width, or height × width × 3 for RGB, not {array.shape}.")
    if array.dtype != np.uint8:
        if array.dtype.kind not in "biuf" or not 0 <= array.min() <= array.max() <= 255:
            raise BadInput("An array holds numbers from 0 to 255, or from 0 to 1.")
        array = np.rint(array * (255.0 if array.max() <= 1 else 1.0)).astype(np.uint8)
    return Image.fromarray(array)

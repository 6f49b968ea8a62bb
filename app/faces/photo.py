"""An uploaded file as upright RGB pixels, decoded no more finely than is asked for."""

import io
import threading
import warnings
from contextlib import nullcontext, suppress
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from app.faces.geometry import Pixels, Transform, scale_of, scaling, warp
from app.problems import Problem

MAX_PHOTO_BYTES = 40 * 2**20
MAX_PIXELS = 65_000_000  # a phone's "64 megapixels" are 9248 × 6936, a little more
# A photo past either of these is large: it takes many times the work of a door's frame.
LARGE_BYTES = 4 * 2**20
LARGE_PIXELS = 2**22
HEADER_BYTES = 2**17
# A photo past this is huge: only one is decoded at a time, and it is kept at half its width.
HUGE_PIXELS = 2**24
# A JPEG decodes quickly at a half, a quarter or an eighth. This size serves most faces, so once is enough.
FIRST_DECODE_SIDE = 640

_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF"]
_ADVICE = "Send a JPEG, PNG, WebP, AVIF, TIFF, BMP, GIF or PGM file."
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1")
# By EXIF orientation. ImageOps.exif_transpose also rewrites the metadata, and fails where that is malformed.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_decoding_huge = threading.Lock()
# Blocks this big go back to the system as soon as they are freed.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    _FORMATS.append("HEIF")

# Pillow warns of odd metadata, which is harmless, and of huge images, which MAX_PIXELS refuses.
warnings.filterwarnings("ignore", module=r"PIL\.")


def is_large(file: IO[bytes]) -> bool:
    """Told quickly, from the file's length and first bytes. One that they don't tell of counts as large."""
    head, length = file.read(HEADER_BYTES), file.seek(0, io.SEEK_END)
    file.seek(0)
    try:
        with Image.open(io.BytesIO(head), formats=_FORMATS) as image:
            return length > LARGE_BYTES or image.width * image.height > LARGE_PIXELS
    except Exception:  # Photo will say what is wrong, if anything is
        return length > HEADER_BYTES


class Photo:
    """Raises a Problem that names the cause when the file can't be read."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._decode(side=FIRST_DECODE_SIDE)

    def view(self, transform: Transform, size: tuple[int, int]) -> Pixels:
        """The photo under a similarity from its upright, full-size coordinates."""
        side_needed = min(scale_of(transform), 0.5 if _is_huge(self.size) else 1) * max(self.size)
        if side_needed > 1.1 * max(self.pixels.shape[:2]):
            self._decode(side_needed)
        rows, columns = self.pixels.shape[:2]
        return warp(self.pixels, transform @ scaling(self.size[0] / columns, self.size[1] / rows), size)

    def _decode(self, side: float) -> None:
        try:
            image = _open(self._data)
            width, height = image.size
            share = side / max(width, height)
            with _decoding_huge if _is_huge(image.size) else nullcontext():
                image.draft(None, (max(1, int(width * share)), max(1, int(height * share))))
                if image.format != "WEBP":
                    image.load()  # which turns a TIFF upright, and drops its tag
                orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
                if _is_huge(image.size):
                    image = _halved_webp(self._data) if image.format == "WEBP" else _halved(image)
                self.pixels = _rgb(
                    image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image
                )
            self.size = (height, width) if orientation in (5, 6, 7, 8) else (width, height)
        except (Problem, MemoryError):
            raise
        except Image.DecompressionBombError as error:
            raise _too_many_pixels() from error
        except Exception as error:  # each of Pillow's decoders has its own ways to fail on a damaged file
            raise _damaged() from error


def _open(data: bytes) -> Image.Image:
    if not data:
        raise Problem(422, "unreadable_image", f"The file is empty. {_ADVICE}")
    if len(data) > MAX_PHOTO_BYTES:
        raise Problem(413, "too_large", f"The file is over {MAX_PHOTO_BYTES >> 20} MiB. Send a smaller one.")
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError as error:
        raise _unidentified(data) from error
    if image.width * image.height > MAX_PIXELS:
        raise _too_many_pixels()
    return image


def _is_huge(size: tuple[int, int]) -> bool:
    return size[0] * size[1] > HUGE_PIXELS


def _halved(image: Image.Image) -> Image.Image:
    if image.mode in ("L", "RGB"):
        return image.reduce(2)
    # To average the other modes, Pillow would first make a second copy at full size.
    return image.resize(((image.width + 1) // 2, (image.height + 1) // 2), Image.Resampling.NEAREST)


def _halved_webp(data: bytes) -> Image.Image:
    """Pillow holds four copies of a WebP while it decodes one."""
    whole = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if whole is None:
        raise _damaged()
    half = cv2.resize(whole, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return Image.fromarray(
        cv2.cvtColor(half, cv2.COLOR_BGRA2RGBA if half.shape[2] == 4 else cv2.COLOR_BGR2RGB)
    )


def _rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        image = _eight_bits(np.nan_to_num(np.asarray(image, dtype=np.float32)))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _eight_bits(samples: np.ndarray) -> Image.Image:
    """Pillow's `convert` clips deep images to white. Cameras also keep 10 or 12 bits in 16-bit files."""
    white = next((level for level in (1, 255, 1023, 4095) if samples.max() <= level), 65535)
    return Image.fromarray(np.rint(samples.clip(0, white) * (255 / white)).astype(np.uint8))


def _unidentified(data: bytes) -> Problem:
    if data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS and "HEIF" not in _FORMATS:
        advice = "Send a JPEG, or install HEIC support on the server: pip install 'rdlrr-face[heic]'."
        return Problem(415, "unsupported_format", f"This is a HEIC photo. {advice}")
    if any(accepts and accepts(data[:16]) for _, accepts in map(Image.OPEN.__getitem__, _FORMATS)):
        return _damaged()
    return Problem(415, "unreadable_image", f"The file is not an image in a supported format. {_ADVICE}")


def _damaged() -> Problem:
    return Problem(422, "unreadable_image", "The image is cut off or damaged. Send the whole file again.")


def _too_many_pixels() -> Problem:
    return Problem(413, "too_large", f"The image is over {MAX_PIXELS // 10**6} megapixels. Scale it down.")

"""What an upload will cost, told before that cost is paid."""

import asyncio
import ctypes
import platform
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from starlette import formparsers
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartParser

from app.api.limits import Lane
from app.encrypted_file import SpooledEncryptedFile
from app.faces.photo import is_large

# Starlette has no setting for where a large upload waits, and would write the photo to disk as it is.
vars(formparsers)["SpooledTemporaryFile"] = SpooledEncryptedFile


def most_files(length: int, max_files: int) -> int:
    """How many temporary files a body of this length can fill. Until one is full, it is kept in memory."""
    return min(max_files, length // MultiPartParser.spool_max_size)


def any_large_photo(arguments: Iterable[object]) -> bool:
    """Among an endpoint's arguments, which are values or lists of them."""
    values = (value for given in arguments for value in (given if isinstance(given, list) else [given]))
    return any(is_large(value.file) for value in values if isinstance(value, UploadFile))


@asynccontextmanager
async def large_photos_turn(lane: Lane) -> AsyncIterator[None]:
    async with lane.large_photos.borrow():
        try:
            yield
        finally:
            if platform.libc_ver()[0] == "glibc":  # which would keep what was freed, for each thread apart
                await asyncio.to_thread(ctypes.CDLL(None).malloc_trim, 0)

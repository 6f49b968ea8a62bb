"""However a program sends photos, an endpoint gets them as the files of a form."""

import codecs
import re
from collections.abc import Callable
from contextlib import AsyncExitStack, nullcontext
from typing import Any, BinaryIO, Self, TypeVar, cast

from fastapi import Request
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from python_multipart.multipart import parse_options_header
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from app.api.encodings import GROWTH, from_base64, invalid, json_fields, require_room
from app.api.limits import Lane, too_large
from app.api.uploads import large_photos_turn
from app.encrypted_file import SpooledEncryptedFile
from app.faces.photo import LARGE_BYTES
from app.problems import Problem

T = TypeVar("T")
Items = list[tuple[str, str | UploadFile]]

PHOTO_FIELDS = ("image", "images")
MULTIPART = "multipart/form-data"
_HEAD = 64  # bytes, among which every image format but PNM has one that is not text
_TEXT = re.compile(rb"(?!P\d\s)[ -~\s]+")
_URL_ENCODED = re.compile(rb"\w+=")
_BEFORE_JSON = codecs.BOM_UTF8 + b" \t\r\n"


class PhotoForm:
    """The body of one route: multipart, JSON with base64, or the photo alone if nothing else is needed."""

    def __init__(self, route: APIRoute, field: str, max_bytes: int) -> None:
        fields = route.dependant.body_params
        self._field = field
        self._names = [each.name for each in fields]
        self._lists = [each.name for each in fields if _is_list(each.field_info.annotation)]
        required = [each.name for each in fields if each.field_info.is_required()]
        self._may_be_bare = required == [field] and field not in self._lists
        self._max_files = route.form_limits.get("max_files", 1)
        self._max_text = route.form_limits.get("max_part_size", MultiPartParser.max_part_size)
        self._max_bytes = max_bytes

    @classmethod
    def of(cls, route: APIRoute, max_bytes: int) -> Self | None:
        """None if the route takes no photo."""
        fields = (field.name for field in route.dependant.body_params if field.name in PHOTO_FIELDS)
        return next((cls(route, field, max_bytes) for field in fields), None)

    def max_bytes(self, request: Request) -> int:
        """The limit is on the photos, so JSON gets room for their base64."""
        return int(GROWTH * self._max_bytes) if _media_type(request).endswith("json") else self._max_bytes

    async def read(self, request: Request, lane: Lane) -> FormData:
        """Decoding takes a thread of the `lane`."""
        async with AsyncExitStack() as files:
            if _media_type(request) == MULTIPART:
                items = await self._multipart(request, lane, files)
            else:
                items = await self._whole_body(request, lane, files)
            if not any(name == self._field for name, _ in items):
                raise self._no_photo()
            files.pop_all()  # FastAPI closes those of the form that it is given
        return FormData(items)

    def describe(self, content: dict[str, Any], schemas: dict[str, Any]) -> None:
        """Add the other ways of sending to the `content` of an OpenAPI request body."""
        form_schema = schemas[content[MULTIPART]["schema"]["$ref"].rpartition("/")[2]]
        photo = {"type": "string", "description": "Base64, or a data URI"}
        photos = {"type": "array", "items": photo} if self._field in self._lists else photo
        properties = form_schema["properties"] | {self._field: photos}
        schema = {"type": "object", "properties": properties, "required": form_schema["required"]}
        content["application/json"] = {"schema": schema | {"additionalProperties": False}}
        if self._may_be_bare:
            content["application/octet-stream"] = {"schema": form_schema["properties"][self._field]}

    async def _multipart(self, request: Request, lane: Lane, files: AsyncExitStack) -> Items:
        parser = _Parser(
            request.headers, request.stream(), max_files=self._max_files, max_part_size=self._max_text
        )
        parser.photo_field = self._field.encode()
        try:
            items = (await parser.parse()).multi_items()
        except MultiPartException as error:
            raise Problem(400, "invalid_request", f"{error.message} {self._advice}.") from None
        uploads = [value for _, value in items if isinstance(value, UploadFile)]
        for upload in uploads:
            files.push_async_callback(upload.close)
        for upload in uploads:
            if not upload.filename and _TEXT.fullmatch(await _head(upload)):
                await _on_thread(lane, upload, self._decode_in_place)
        return items

    async def _whole_body(self, request: Request, lane: Lane, files: AsyncExitStack) -> Items:
        """Told by its first bytes: curl calls any body a form, and fetch calls any string plain text."""
        body = _new_file(files)
        async for chunk in request.stream():
            await body.write(chunk)
        head = await _head(body)
        if head.lstrip(_BEFORE_JSON).startswith(b"{") or _media_type(request).endswith("json"):
            return await _on_thread(lane, body, lambda body: self._json(body, files))
        if not (head and self._may_be_bare) or _URL_ENCODED.match(head):
            raise self._no_photo()
        if _TEXT.fullmatch(head):
            await _on_thread(lane, body, self._decode_in_place)
        return [(self._field, body)]

    def _json(self, body: UploadFile, files: AsyncExitStack) -> Items:
        items: Items = []
        sizes: list[int] = []
        with body.file:
            for name, text in json_fields(body.file, self._names, self._lists):
                if name != self._field:
                    if len(text) > self._max_text:
                        raise invalid(name, "this is too long")
                    items.append((name, text))
                    continue
                if len(sizes) == self._max_files:
                    raise invalid(name, f"send at most {self._max_files} at a time")
                photo = from_base64(name, text)
                sizes.append(len(photo))
                if sum(sizes) > self._max_bytes:
                    raise too_large(self._max_bytes)
                items.append((name, _fill(_new_file(files), photo)))
        return items

    def _decode_in_place(self, upload: UploadFile) -> None:
        require_room(upload.size or 0)
        photo = from_base64(self._field, upload.file.read().decode("latin-1"))
        upload.file.close()
        upload.file = _spool()
        _fill(upload, photo)

    def _no_photo(self) -> Problem:
        return invalid(self._field, f"no photo came. {self._advice}")

    @property
    def _advice(self) -> str:
        ways = f"Send `{self._field}` as a part of a multipart form, or as base64 in a JSON object"
        return f"{ways}, or send the photo itself as the body" if self._may_be_bare else ways


class _Parser(MultiPartParser):
    """Starlette takes a part with no file name for a short text."""

    photo_field: bytes

    def on_headers_finished(self) -> None:
        part = self._current_part
        _, options = parse_options_header(part.content_disposition)
        if options.get(b"name") == self.photo_field and b"filename" not in options:
            part.content_disposition = b'form-data; name="%s"; filename=""' % self.photo_field
        super().on_headers_finished()


async def _on_thread(lane: Lane, text: UploadFile, decode: Callable[[UploadFile], T]) -> T:
    async with large_photos_turn(lane) if (text.size or 0) > LARGE_BYTES else nullcontext():
        return await lane.run(decode, text)


async def _head(upload: UploadFile) -> bytes:
    await upload.seek(0)
    head = await upload.read(_HEAD)
    await upload.seek(0)
    return head


def _new_file(files: AsyncExitStack) -> UploadFile:
    upload = UploadFile(_spool(), size=0, filename="")
    files.push_async_callback(upload.close)
    return upload


def _fill(upload: UploadFile, photo: bytes) -> UploadFile:
    upload.size = upload.file.write(photo)
    upload.file.seek(0)
    return upload


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _spool() -> BinaryIO:
    return cast(BinaryIO, SpooledEncryptedFile(MultiPartParser.spool_max_size))


def _is_list(annotation: Any) -> bool:
    schema = TypeAdapter(annotation).json_schema()
    return any(choice.get("type") == "array" for choice in schema.get("anyOf", [schema]))

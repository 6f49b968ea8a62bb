"""Pretrained weights: where they are, and fetching them from their makers."""

import asyncio
import hashlib
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import httpx
from socksio import SOCKSError

from app.problems import Problem

Loaded = TypeVar("Loaded")

MAX_DOWNLOAD_BYTES = 64 * 2**20
PATIENCE_SECONDS = 20


@dataclass(frozen=True)
class PretrainedFile:
    name: str
    purpose: str
    url: str
    sha256: str

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def read(self, path: Path) -> bytes:
        if not self.matches(data := path.read_bytes()):
            raise ValueError("not the maker's file")
        return data


@dataclass(frozen=True)
class WeightsStatus:
    name: str
    purpose: str
    path: Path | None
    advice: str | None  # what to do when the file is missing


YUNET = PretrainedFile(
    "yunet_n_dynamic.onnx",
    "face detector",
    "https://github.com/ShiqiYu/libfacedetection.train/raw/"
    "0047ac24afb1a50a0c6105001c89d1b5b805dbf1/onnx/yunet_n_dynamic.onnx",
    "104ee26c71d5c270ce79a6b3dced91c91013260d29a6bf18f9296c5b8c4c2b12",
)
SFACE = PretrainedFile(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "face embedding",
    "https://github.com/opencv/opencv_zoo/raw/966be4cb6eefc2a4f586ed0581bf4bbaa2533070/"
    "models/face_recognition_sface/face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
_MINIVISION = (
    "https://github.com/minivision-ai/Silent-Face-Anti-Spoofing/raw/"
    "b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models/"
)
MINIFASNET_CLOSE = PretrainedFile(
    "2.7_80x80_MiniFASNetV2.pth",
    "picture check",
    _MINIVISION + "2.7_80x80_MiniFASNetV2.pth",
    "a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
)
MINIFASNET_WIDE = PretrainedFile(
    "4_0_0_80x80_MiniFASNetV1SE.pth",
    "picture check",
    _MINIVISION + "4_0_0_80x80_MiniFASNetV1SE.pth",
    "84ee1d37d96894d5e82de5a57df044ef80a58be2b218b5ed7cdfd875ec2f5990",
)
PRETRAINED_FILES = (YUNET, SFACE, MINIFASNET_CLOSE, MINIFASNET_WIDE)


class Weights:
    """With a `model_dir`, weights come from there alone. Otherwise they are downloaded to `cache_dir`."""

    def __init__(
        self, model_dir: Path | None, cache_dir: Path, files: tuple[PretrainedFile, ...] = PRETRAINED_FILES
    ) -> None:
        self._folder = model_dir or cache_dir
        self._may_download = model_dir is None
        self._files = files
        self._failures: dict[PretrainedFile, str] = {}

    def path(self, file: PretrainedFile) -> Path | None:
        path = self._folder / file.name
        return path if path.is_file() else None

    def load(self, file: PretrainedFile, loader: Callable[[Path], Loaded]) -> Loaded | None:
        """None when the file is missing. One that can't be used is an error that says how to replace it."""
        path = self.path(file)
        try:
            return loader(path) if path else None
        except OSError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise Problem(503, "bad_weights", f"{path} is damaged. {self.advice(file)}") from error

    def advice(self, file: PretrainedFile) -> str:
        failure = self._failures.get(file, "")
        return f"{failure}Download {file.url} and save it as {self._folder / file.name}."

    def status(self) -> list[WeightsStatus]:
        paths = {file: self.path(file) for file in self._files}
        return [
            WeightsStatus(file.name, file.purpose, path, None if path else self.advice(file))
            for file, path in paths.items()
        ]

    def fetch(self) -> None:
        """Download what is missing. A failure shows in `status`."""
        for file in self._files:
            if not self._may_download or self.path(file):
                continue
            try:
                with ThreadPoolExecutor(1) as apart:  # a worker starts inside its server's event loop
                    data = apart.submit(asyncio.run, _download(file)).result()
                write_atomically(self._folder / file.name, data)
            except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, OSError, ValueError) as error:
                self._failures[file] = f"The download failed ({error}). "
                if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                    return  # offline: don't wait again for each file


def write_atomically(path: Path, data: bytes) -> None:
    """Another process sees the whole file or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)


async def _download(file: PretrainedFile) -> bytes:
    """As a task, because httpx puts no time limit on greeting a SOCKS proxy."""
    received = bytearray()
    timeout = httpx.Timeout(PATIENCE_SECONDS, connect=3)
    async with httpx.AsyncClient(follow_redirects=True, timeout=timeout) as client:
        try:
            sending = client.send(client.build_request("GET", file.url), stream=True)
            response = await asyncio.wait_for(sending, PATIENCE_SECONDS)
        except TimeoutError:
            raise httpx.ConnectTimeout("no answer") from None
        if not response.is_success:
            raise ValueError(f"HTTP {response.status_code}")
        async with aclosing(response):
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > MAX_DOWNLOAD_BYTES:
                    raise ValueError("the file is too large")
    if not file.matches(data := bytes(received)):
        raise ValueError("its SHA-256 is not the expected one")
    return data

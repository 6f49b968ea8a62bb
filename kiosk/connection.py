"""HTTP for the client: the key, TLS, retries, paging, and failures turned into our exceptions."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import httpx

from kiosk.errors import BadInput, Refused, Unreachable

CONNECT_SECONDS = 5.0
PAGE_SIZE = 500


class Connection:
    def __init__(self, url: str, key: str, ca_file: Path | None, timeout: float, patience: float) -> None:
        key = key.strip()
        if not (key and key.isascii() and key.isprintable()):
            raise BadInput("The key is empty or holds characters that no key has. Copy it again.")
        self._patience = patience
        self._http = httpx.Client(
            base_url=_server_address(url),
            headers={"Authorization": f"Bearer {key}"},
            verify=trust(ca_file),
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            trust_env=False,  # faces and keys don't take a detour through a proxy that the shell names
        )
        self._server = self._http.base_url.netloc.decode()

    def close(self) -> None:
        self._http.close()

    def once(self, method: str, path: str, **options: Any) -> Any:
        """Make a call that must not happen twice, or late."""
        with self._response(method, path, **options) as response:
            response.read()
        try:
            return None if response.status_code == httpx.codes.NO_CONTENT else response.json()
        except ValueError:
            raise self._not_our_server(response) from None

    def patiently(self, method: str, path: str, **options: Any) -> Any:
        """Make a call that is safe to repeat, waiting as long as a busy server asks."""
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return self.once(method, path, **options)
            except Refused as refusal:
                if refusal.retry_after is None or time.monotonic() + refusal.retry_after > deadline:
                    raise
                time.sleep(refusal.retry_after)

    def pages(self, path: str, filters: Mapping[str, object]) -> Iterator[Any]:
        query = {"limit": PAGE_SIZE, **filters}
        while True:
            page = self.patiently("GET", path, params=_given(query))
            yield from page["items"]
            if page["next"] is None:
                return
            query["after"] = page["next"]

    def download(self, path: str, filters: Mapping[str, object], file: IO[bytes]) -> None:
        with self._response("GET", path, params=_given(filters)) as response:
            file.writelines(response.iter_bytes())

    def content(self, method: str, path: str) -> bytes:
        with self._response(method, path) as response:
            return response.read()

    @contextmanager
    def _response(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx.RequestError as error:
            advice = (
                "If the site has its own certificate authority, name its file in RDLRR_CA_FILE."
                if "CERTIFICATE_VERIFY_FAILED" in str(error)
                else "Is the server running, and is RDLRR_URL right?"
            )
            raise Unreachable(f"No answer from {self._server} ({error}). {advice}") from error
        except UnicodeEncodeError as error:
            raise BadInput(f"{error.object!r} is not valid Unicode text.") from error

    def _refusal(self, response: httpx.Response) -> Refused | Unreachable:
        response.read()
        wait = response.headers.get("Retry-After", "")
        try:
            return Refused(response.status_code, response.json(), float(wait) if wait.isdecimal() else None)
        except (ValueError, KeyError, TypeError):
            return self._not_our_server(response)

    def _not_our_server(self, response: httpx.Response) -> Unreachable:
        return Unreachable(
            f"{self._server} answered {response.status_code} {response.reason_phrase}, but not as rdlrr does."
            " Check RDLRR_URL, and any proxy in between."
        )


def _server_address(url: str) -> httpx.URL:
    advice = "The server's address should look like https://doors.example.org or http://127.0.0.1:8000."
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL:
        raise BadInput(advice) from None
    if address.scheme not in ("http", "https") or not address.host or address.userinfo:
        raise BadInput(advice)
    return address


def trust(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise BadInput(f"{ca_file} is not a readable PEM certificate: {error.strerror}") from error


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}

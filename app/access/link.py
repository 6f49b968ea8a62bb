"""Calling a lock or a webhook: signing in as it asks, and checking its certificate."""

import ssl
from collections.abc import Generator

import httpx

from app.access.locks import Endpoint

SEND_ERRORS = (httpx.HTTPError, UnicodeError)  # the resolver refuses odd names

_PUBLIC_AUTHORITIES = httpx.create_ssl_context()


class Link:
    """Kept between calls, so that a Digest nonce is used again: a Shelly has only 32 to give out."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._trust = _trusting_only(endpoint.certificate) if endpoint.certificate else _PUBLIC_AUTHORITIES
        self._login = _Login(endpoint) if endpoint.username or httpx.URL(endpoint.url).userinfo else None

    async def send(self, request: httpx.Request) -> httpx.Response:
        """The caller limits how long this may take."""
        # No proxy and no redirect: the call goes where the admin said. No idle connection: relays drop them.
        async with httpx.AsyncClient(
            verify=self._trust, follow_redirects=False, trust_env=False, timeout=None
        ) as client:
            response = await client.send(request, auth=self._login, stream=True)
            await response.aclose()
            return response


class _Login(httpx.Auth):
    """Digest or Basic, whichever is asked for. A password in the address goes as Basic unasked."""

    def __init__(self, endpoint: Endpoint) -> None:
        address = httpx.URL(endpoint.url)
        self._credentials = endpoint.username or address.username, endpoint.password or address.password
        self._unasked = not endpoint.username
        self._basic = httpx.BasicAuth(*self._credentials)
        self._digest = httpx.DigestAuth(*self._credentials)

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        request.headers.pop("authorization", None)  # of an earlier try
        if self._unasked:
            next(self._basic.auth_flow(request))
        digest = self._digest.auth_flow(request)
        try:
            response = yield next(digest)
            response = yield digest.send(response)
        except StopIteration:  # no Digest was asked for
            asks_for_basic = "basic" in response.headers.get("www-authenticate", "").lower()
            if response.status_code == httpx.codes.UNAUTHORIZED and asks_for_basic and not self._unasked:
                yield from self._basic.auth_flow(request)
        except (KeyError, ValueError, NotImplementedError):  # a kind of Digest that httpx lacks
            self._digest = httpx.DigestAuth(*self._credentials)
            return
        if is_throttled(response):  # a Shelly that has dropped our nonce says so until we drop it too
            self._digest = httpx.DigestAuth(*self._credentials)


def is_throttled(response: httpx.Response) -> bool:
    return response.status_code == httpx.codes.TOO_MANY_REQUESTS


def _trusting_only(certificate: str) -> ssl.SSLContext:
    """Whatever names and dates it bears: a relay's seldom names its address, and nobody renews it."""

    class Pinned(ssl.SSLObject):
        def do_handshake(self) -> None:
            super().do_handshake()
            if self.getpeercert(binary_form=True) != ssl.PEM_cert_to_DER_cert(certificate):
                raise ssl.SSLCertVerificationError("another certificate")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.sslobject_class = Pinned
    return context


def is_untrusted(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError) or is_untrusted(error.__cause__ or error.__context__)
    )

"""Around every request: an id, safe headers, failures as problems, one log line and one measurement."""

import secrets
import time
from http import HTTPMethod

import structlog
from fastapi import Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import metrics
from app.api.errors import as_problem, respond

DEFAULT_HEADERS = {
    b"cache-control": b"no-store",
    b"content-security-policy": b"frame-ancestors 'none'",
    b"referrer-policy": b"no-referrer",
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
}
PROBES = ("/healthz", "/readyz")

log = structlog.get_logger(__name__)


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.perf_counter(), 0
        request_id = scope.setdefault("state", {})["request_id"] = secrets.token_hex(8)

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, own = message["status"], list(message.get("headers", ()))
                named = {name for name, _ in own}
                defaults = [header for header in DEFAULT_HEADERS.items() if header[0] not in named]
                message["headers"] = [*own, *defaults, (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if status:
                raise  # half sent: only a broken connection can tell the client
            await (await refuse(Request(scope), error))(scope, receive, send_with_headers)
        finally:
            _observe(scope, status, time.perf_counter() - began)


async def refuse(request: Request, error: Exception) -> Response:
    problem = as_problem(error, request.state.request_id)
    request.state.code = problem.code
    return respond(problem, getattr(error, "headers", None))


def _observe(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, not the address: a path or a query may hold a name.
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    metrics.REQUESTS.labels(method, route, status).observe(seconds)
    write = log.warning if status >= 500 else log.debug if route in PROBES else log.info
    state = {name: scope["state"].get(name) for name in ("request_id", "key_id", "code")}
    write("request", method=method, route=route, status=status, ms=round(seconds * 1000, 1), **state)

"""What a request passes before a byte of its body is read: its key, its role, its rate, and room to run."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from app.access.keys import Caller, Role, authenticate
from app.api.limits import too_large
from app.api.photo_form import PhotoForm
from app.api.site import Site
from app.api.uploads import any_large_photo, large_photos_turn, most_files
from app.lazy import cached_property
from app.problems import Problem

JSON_BYTES = 64 * 1024
STALL_SECONDS = 30

Endpoint = Callable[..., Any]


class Call(Request):
    """A request as endpoints get it. Those that allow no roles are open to all, and have no `caller`."""

    caller: Caller
    turn: AsyncExitStack  # of a large photo; an endpoint that goes on to wait closes it first
    read_photos: Callable[[], Awaitable[FormData]] | None = None

    async def form(self, **limits: Any) -> FormData:  # type: ignore[override]
        """FastAPI reads an upload through this."""
        return await (self.read_photos() if self.read_photos else super().form(**limits))

    @property
    def site(self) -> Site:
        site: Site = self.app.state.site
        return site

    @property
    def bearer(self) -> str:
        scheme, _, secret = self.headers.get("authorization", "").partition(" ")
        return secret.strip() if scheme.lower() == "bearer" else ""

    def count_failure(self) -> None:
        """Only wrong keys are counted and slowed, so a flood of them locks no valid key out."""
        self.site.failure_rate.spend(self.client.host if self.client else None)

    def require_admin(self, what: str) -> None:
        if self.caller.role != "admin":
            raise Problem(403, "forbidden", f"Only an admin key may {what}.")


@dataclass(frozen=True)
class Policy:
    roles: tuple[Role, ...]
    lane: str | None
    max_bytes: int


def allow(
    *roles: Role, lane: str | None = "records", max_bytes: int = JSON_BYTES
) -> Callable[[Endpoint], Endpoint]:
    """Say who may call an endpoint; a route without this fails at import. A plain function runs on `lane`."""

    def decorate(endpoint: Endpoint) -> Endpoint:
        @wraps(endpoint)
        async def on_lane(call: Call, **arguments: Any) -> Any:
            return await call.site.lanes[str(lane)].run(endpoint, call, **arguments)

        run = endpoint if inspect.iscoroutinefunction(endpoint) else on_lane

        @wraps(endpoint)
        async def in_turn(call: Call, **arguments: Any) -> Any:
            async with AsyncExitStack() as call.turn:
                if any_large_photo(arguments.values()):
                    await call.turn.enter_async_context(large_photos_turn(call.site.lanes[str(lane)]))
                return await run(call, **arguments)

        guarded = in_turn if max_bytes > JSON_BYTES else run
        vars(guarded)["policy"] = Policy(roles, lane, max_bytes)
        return guarded

    return decorate


class GuardedRoute(APIRoute):
    """FastAPI reads an upload before it runs dependencies, so the checks wrap its handler instead."""

    @cached_property
    def photo_form(self) -> PhotoForm | None:
        return PhotoForm.of(self, vars(self.endpoint)["policy"].max_bytes)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        policy: Policy = vars(self.endpoint)["policy"]
        max_files = self.form_limits.get("max_files", 1)

        async def guarded(request: Request) -> Response:
            form = self.photo_form
            max_bytes = form.max_bytes(request) if form else policy.max_bytes
            call = Call(request.scope, _limited(request.receive, max_bytes))
            if form:
                call.read_photos = partial(form.read, call, call.site.lanes[str(policy.lane)])
            if policy.roles:
                await _admit(call, policy.roles)
            length = int(call.headers.get("content-length", max_bytes))
            if length > max_bytes:
                raise too_large(max_bytes)
            if policy.lane:
                call.site.lanes[policy.lane].require_room()
            try:
                if (files := most_files(length, max_files)) <= 1:
                    return await handle(call)
                async with call.site.lanes[str(policy.lane)].files.borrow(files):
                    return await handle(call)
            except HTTPException as error:  # FastAPI reports whatever stops its reading as a bad body
                if isinstance(error.__cause__, Problem | OSError):
                    raise error.__cause__ from None
                raise

        return guarded


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(route_class=GuardedRoute, tags=[tag], form_limits={"max_files": 1})


async def _admit(call: Call, roles: tuple[Role, ...]) -> None:
    site, secret = call.site, call.bearer
    if not secret:
        raise Problem(401, "missing_key", "Send a key in the header `Authorization: Bearer KEY`.")
    caller = await site.look_up(partial(authenticate, site.database, secret, call.state.request_id))
    if caller is None:
        call.count_failure()
        raise Problem(
            401, "invalid_key", "This key is unknown or revoked, or has expired. Ask an admin for a new one."
        )
    call.caller, call.state.key_id = caller, str(caller.key_id)
    if caller.role == "kiosk":
        site.kiosk_rate.spend(caller.key_id)
    if caller.role not in roles:
        raise Problem(403, "forbidden", f"This needs a key with the role {' or '.join(roles)}.")


def _limited(receive: Receive, max_bytes: int) -> Receive:
    """A chunked upload announces no length, and a dead client never ends one."""
    received = 0

    async def limited() -> Message:
        nonlocal received
        try:
            async with asyncio.timeout(STALL_SECONDS):
                message = await receive()
        except TimeoutError:
            raise Problem(408, "upload_stalled", "The upload stopped. Send it again.") from None
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise too_large(max_bytes)
        return message

    return limited

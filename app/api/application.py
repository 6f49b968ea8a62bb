"""The ASGI application: routes, failures and API documentation put together."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.openapi.utils import get_openapi
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from app.api.envelope import Envelope, refuse
from app.api.errors import MEDIA_TYPE, ProblemDocument
from app.api.guard import GuardedRoute
from app.api.reference import DESCRIPTION
from app.api.routes import (
    attempts,
    attendance,
    audit,
    door_faces,
    doors,
    doorway,
    groups,
    health,
    holidays,
    keys,
    many_subjects,
    model,
    privacy,
    receivers,
    recognition,
    rights,
    staff_list,
    subjects,
)
from app.api.site import Site
from app.problems import Problem

ROUTERS: list[APIRouter] = [
    module.router
    for module in (
        recognition,
        doorway,
        attempts,
        subjects,
        many_subjects,
        staff_list,
        privacy,
        groups,
        doors,
        holidays,
        rights,
        model,
        keys,
        audit,
        door_faces,
        attendance,
        receivers,
        health,
    )
]


def create_api(site: Site) -> FastAPI:
    app = FastAPIOffline(
        title="rdlrr",
        version=version("rdlrr-face"),
        redoc_url=None,
        lifespan=lambda _: site.running(),
        swagger_ui_parameters={"validatorUrl": None},
        # FastAPI's own telemetry would record the values of failed requests, names included.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.site = site
    app.add_middleware(Envelope)
    if origins := site.settings.cors_origins:  # outermost, so that a page can read every failure too
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["Authorization"],
            allow_private_network=True,
            expose_headers=["Content-Disposition", "Retry-After", "X-Request-ID"],
        )
    for expected in (Problem, HTTPException, RequestValidationError):
        app.add_exception_handler(expected, refuse)
    for router in ROUTERS:
        app.include_router(router)
    vars(app)["openapi"] = cache(lambda: _schema(app))
    return app


def _schema(app: FastAPI) -> dict[str, Any]:
    """FastAPI's schema, with the keys that the guard asks for and the problems that are really sent."""
    schema = get_openapi(title=app.title, version=app.version, description=DESCRIPTION, routes=app.routes)
    components = schema["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    components["schemas"]["Problem"] = ProblemDocument.model_json_schema()
    del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
    problem = {
        "description": "A refusal or a failure",
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for route in (route for router in ROUTERS for route in router.routes if isinstance(route, GuardedRoute)):
        for method in route.methods or ():
            operation = schema["paths"][route.path][method.lower()]
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = problem
            if route.photo_form:
                route.photo_form.describe(operation["requestBody"]["content"], components["schemas"])
            if roles := vars(route.endpoint)["policy"].roles:
                operation["security"] = [{"key": []}]
                operation["description"] = f"{operation.get('description', '')}\n\nRoles: {', '.join(roles)}."
    return schema

"""Every failure as an RFC 9457 problem document."""

import errno
import json
from collections.abc import Mapping
from http import HTTPStatus

import structlog
from fastapi import Response
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from app.api.limits import overloaded
from app.api.mistakes import as_sentence, for_programs
from app.problems import Problem
from app.store.database import disk_full

MEDIA_TYPE = "application/problem+json"
MAX_MISTAKES = 10
_FRAMEWORK_CODES = {404: "not_found", 405: "method_not_allowed"}

log = structlog.get_logger(__name__)


class ProblemDocument(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


def as_problem(error: Exception, request_id: str) -> Problem:
    match error:
        case Problem():
            return error
        case RequestValidationError():
            return _invalid(error)
        case HTTPException(status_code=status):
            detail = f"{error.detail.rstrip('.')}. /docs describes the API."
            return Problem(status, _FRAMEWORK_CODES.get(status, "invalid_request"), detail)
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return disk_full()
        case OSError(errno=errno.EMFILE | errno.ENFILE):
            log.warning("out of file handles", request_id=request_id)
            return overloaded()
    log.error("request failed", request_id=request_id, exc_info=error)
    return Problem(500, "internal_error", f"The server failed. Its log has the cause under {request_id}.")


def respond(problem: Problem, headers: Mapping[str, str] | None) -> Response:
    headers = dict(headers or {})
    if "retry_after" in problem.extra:
        headers["Retry-After"] = str(problem.extra["retry_after"])
    if problem.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    document = {
        "type": "about:blank",
        "title": HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "code": problem.code,
        "detail": problem.detail,
        **jsonable_encoder(problem.extra),
    }
    # json escapes to ASCII, so even a lone surrogate from the request can be named in the answer.
    return Response(json.dumps(document), problem.status, headers, MEDIA_TYPE)


def _invalid(error: RequestValidationError) -> Problem:
    mistakes = error.errors()[:MAX_MISTAKES]
    detail = " ".join(map(as_sentence, mistakes))
    return Problem(422, "invalid_request", detail, errors=list(map(for_programs, mistakes)))

"""Serving the pages, under a policy that lets them load nothing but their own files."""

import mimetypes
from functools import partial
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

FOLDER = Path(__file__).parent
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' blob: data:",
    "connect-src 'self'",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # so no text can become markup, whatever a script does with it
    "trusted-types offline",
)
HEADERS = {"Content-Security-Policy": "; ".join(POLICY), "Permissions-Policy": "camera=(self), microphone=()"}
PAGES = {
    "/console": "console.html",
    "/kiosk": "kiosk.html",
    "/kiosk-offline.js": "kiosk-offline.js",  # a service worker serves only pages beside or below it
}
# Relative, so that they hold under a proxy's prefix too.
REDIRECTS = {"/": "console", "/console/": "../console", "/kiosk/": "../kiosk"}


def with_pages(app: FastAPI) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers won't run
    for path, name in PAGES.items():
        app.add_route(path, partial(_page, name), include_in_schema=False)
    for path, page in REDIRECTS.items():
        app.add_route(path, partial(_redirect, page), include_in_schema=False)
    app.mount("/assets", StaticFiles(directory=FOLDER / "assets"))
    return app


async def _page(name: str, request: Request) -> Response:
    return FileResponse(FOLDER / name, headers=HEADERS)


async def _redirect(page: str, request: Request) -> Response:
    return RedirectResponse(page)

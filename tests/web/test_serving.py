"""The pages as files, without a browser."""

import re

import httpx
import pytest

from app.web.pages import FOLDER
from tests.support.server import refusal, running_server

REFERENCE = re.compile(r'(?:(?:}|import \w+) from |src=|href=)"([^"]+)"')


@pytest.fixture(scope="module")
def visitor():
    with running_server() as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("path", ["/console", "/kiosk"])
def test_a_page_needs_no_key_and_is_under_a_strict_policy(visitor, path):
    policy = visitor.get(path).raise_for_status().headers["content-security-policy"]
    for rule in ("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"):
        assert rule in policy
    assert not re.search(r"unsafe|\*|http", policy)


@pytest.mark.parametrize(("path", "page"), [("", "console"), ("console/", "console"), ("kiosk/", "kiosk")])
def test_an_address_near_a_page_leads_to_it_under_any_prefix(visitor, path, page):
    asked = httpx.URL(f"https://example.org/doors/{path}")
    assert asked.join(visitor.get(f"/{path}").headers["location"]).path == f"/doors/{page}"


def test_every_script_and_style_is_served_and_none_is_unused(visitor):
    reached, waiting = set(), [visitor.base_url.join(page) for page in ("/console", "/kiosk")]
    while waiting:
        if (url := waiting.pop()).path not in reached:
            reached.add(url.path)
            assert url.host == visitor.base_url.host
            waiting += map(url.join, REFERENCE.findall(visitor.get(url).raise_for_status().text))
    assets = {f"/{path.relative_to(FOLDER).as_posix()}" for path in (FOLDER / "assets").rglob("*.*")}
    assert reached == assets | {"/console", "/kiosk"}


def test_a_missing_file_is_a_problem_document(visitor):
    assert refusal(visitor.get("/assets/nothing.js")) == (404, "not_found")

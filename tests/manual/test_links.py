"""Every link in the manual, and every mention of one of its pages in the code, leads somewhere."""

import re
from itertools import pairwise

import pytest

from tests.manual.pages import PAGES, ROOT, tokens

CODE = ("app", "bench", "deploy", "kiosk", "migrations", "solver", "tests")
TEXT = ("", ".py", ".js", ".html", ".json", ".toml", ".yml")


def anchors(page):
    """As GitHub makes them."""
    titles = (inline for start, inline in pairwise(tokens(page)) if start.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.content.lower()).replace(" ", "-") for title in titles}


def leads_somewhere(link, source):
    path, _, anchor = link.partition("#")
    target = source.parent / path if path else source
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = filter(None, (token.attrGet("href") or token.attrGet("src") for token in tokens(page)))
    assert [link for link in links if "://" not in link and not leads_somewhere(link, page)] == []


def test_the_readme_leads_to_every_page():
    linked = {token.attrGet("href") for token in tokens(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")} <= linked


def test_pages_that_the_code_names():
    files = [*ROOT.iterdir(), *(file for folder in CODE for file in (ROOT / folder).rglob("*"))]
    broken = [
        (str(file.relative_to(ROOT)), link)
        for file in files
        if file.is_file() and file.suffix in TEXT
        for link in re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", file.read_text(errors="replace"))
        if not leads_somewhere(link, ROOT / "README.md")
    ]
    assert broken == []

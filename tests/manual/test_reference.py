"""The reference that the code prints is whole."""

import ast
import re

from click.testing import CliRunner

from app.api.reference import DESCRIPTION
from app.cli import main
from app.settings import Settings
from tests.manual.pages import PAGES, ROOT

# These stop a command or a start, and are never the answer to a request.
NOT_OVER_HTTP = {
    "bad_weights",
    "cannot_listen",
    "damaged_archive",
    "input_mismatch",
    "invalid_setting",
    "no_embedding",
    "no_site",
    "not_an_archive",
    "other_version",
    "schema_too_new",
    "wrong_encryption_key",
    "wrong_passphrase",
}


def raised_codes():
    for file in (ROOT / "app").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(func=ast.Name("Problem"), args=[_, ast.Constant(code), *_]):
                    yield code


def printed_settings():
    listing = CliRunner().invoke(main, ["settings"], catch_exceptions=False).stdout
    return dict(re.findall(r"^(RDLRR_\w+)=(.*)", listing, re.MULTILINE))


def test_every_error_code_is_described():
    assert set(raised_codes()) - set(re.findall(r"`(\w+)`", DESCRIPTION)) == NOT_OVER_HTTP


def test_every_setting_is_described():
    assert all(field.description for field in Settings.model_fields.values())


def test_the_printed_defaults_are_the_real_ones(monkeypatch):
    printed = printed_settings()
    assert len(printed) == len(Settings.model_fields)
    for variable, default in printed.items():
        monkeypatch.setenv(variable, default)
    assert Settings.load().model_dump() == Settings.model_construct().model_dump()


def test_the_manual_gives_the_real_defaults():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    given = dict(re.findall(r"^\| `(RDLRR_\w+)` \| `(.+?)` \|", text, re.MULTILINE))
    assert given
    assert given.items() <= printed_settings().items()

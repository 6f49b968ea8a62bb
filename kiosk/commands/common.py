"""What the client commands share: the connection, exit codes and files that only their owner reads."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from kiosk.client import Client
from kiosk.errors import BadInput, Unreachable
from kiosk.terminal import printable

DEFAULT_URL = "http://127.0.0.1:8000"
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

Decorated = TypeVar("Decorated", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class Failure(click.ClickException):
    """An expected error as one line, with an exit code for its kind."""

    def __init__(self, error: Exception) -> None:
        super().__init__(printable(str(error)))
        self.exit_code = {BadInput: 2, Unreachable: 3}.get(type(error), 1)


def connection_options(command: Decorated) -> Decorated:
    """Accept --url and --ca-file, for `connect`, wherever they stand on the command line."""

    def remember(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None:
            ctx.meta[f"RDLRR_{option.name}".upper()] = value

    for name, metavar, help in (
        ("--ca-file", "PEM", "The site's own certificate authority. [default: RDLRR_CA_FILE]"),
        ("--url", "URL", f"The server. [default: RDLRR_URL, or {DEFAULT_URL}]"),
    ):
        command = click.option(name, metavar=metavar, help=help, callback=remember, expose_value=False)(
            command
        )
    return command


def connect(**timing: float) -> Client:
    """A client that is closed when the command ends. The key is no option: `ps` would show it."""
    ctx = click.get_current_context()
    settings = {**os.environ, **ctx.meta}
    if not (key := settings.get("RDLRR_KEY")):
        raise BadInput("Set RDLRR_KEY to a key. The server shows an admin key when it first starts.")
    url = settings.get("RDLRR_URL") or DEFAULT_URL
    ca_file = settings.get("RDLRR_CA_FILE")
    return ctx.with_resource(Client(url, key, ca_file=Path(ca_file) if ca_file else None, **timing))

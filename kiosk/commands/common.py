"""What the client commands share: their options, their questions and the connection."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from kiosk.client import Client
from kiosk.dates import parse_moment, timestamp
from kiosk.errors import BadInput
from kiosk.terminal import printable

DEFAULT_URL = "http://127.0.0.1:8000"
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

Decorated = TypeVar("Decorated", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Don't ask first.")
at_option = click.option(
    "--at",
    metavar="TIME",
    callback=lambda _context, _option, text: text and timestamp(parse_moment(text)),
    help="Ask about this time, such as '2030-12-24 22:30', and not about now.",
)
encoding_option = click.option("--encoding", help="The CSV file's encoding, if not UTF-8 or UTF-16.")


def stacked(*options: Callable[[Any], Any]) -> Callable[[Decorated], Decorated]:
    """One decorator for options that several commands take. `--help` lists them in this order."""

    def decorate(command: Decorated) -> Decorated:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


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


class ServerGroup(click.Group):
    """Subcommands that talk to a server. One of them runs when none is named."""

    def __init__(self, *args: Any, default: str = "list", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.default = default
        connection_options(self)

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        super().add_command(connection_options(cmd), name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        only_options = not args or args[0].startswith("-")
        if only_options and not {*self.commands, *ctx.help_option_names} & set(args):
            args = [self.default, *args]
        return super().parse_args(ctx, args)


def confirm(question: str, yes: bool) -> None:
    if not yes:
        click.confirm(printable(question), abort=True, err=True)


def ask_secret(secret: str) -> str:
    """From the keyboard or a pipe, since `ps` and the shell's history would show an option."""
    if sys.stdin.isatty():
        return str(click.prompt(secret, hide_input=True, err=True))
    if line := sys.stdin.readline().rstrip("\r\n"):
        return line
    raise click.UsageError(f"{secret} must be typed, or sent as a line of standard input.")


def connect(**timing: float) -> Client:
    """A client that is closed when the command ends. The key is no option: `ps` would show it."""
    if not (key := _setting("RDLRR_KEY")):
        raise BadInput("Set RDLRR_KEY to a key. On the server's machine, `rdlrr admin-key` makes one.")
    client = Client(_setting("RDLRR_URL") or DEFAULT_URL, key, ca_file=site_ca_file(), **timing)
    return click.get_current_context().with_resource(client)


def site_ca_file() -> Path | None:
    return Path(name) if (name := _setting("RDLRR_CA_FILE")) else None


def _setting(variable: str) -> str | None:
    return click.get_current_context().meta.get(variable, os.environ.get(variable))

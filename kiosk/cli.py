"""The `rdlrr` command. A subcommand is imported only when it runs, so each starts quickly."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click

from kiosk import BadInput, RdlrrError, Unreachable, __version__
from kiosk.commands.common import connection_options
from kiosk.terminal import note

EXIT_CODES: dict[type[Exception], int] = {BadInput: 2, Unreachable: 3}

CLIENT_COMMANDS = {
    "attendance": "Show who was first in and last seen, by day.",
    "audit": "Read or export the audit log.",
    "denials": "See who may have been refused, and enrol their face.",
    "doors": "Add, change, pair and open doors.",
    "enroll": "Enrol people from a folder or a staff list.",
    "groups": "List, add, rename, reserve and remove groups.",
    "holidays": "List, add and remove the site's holidays.",
    "identify": "Say who is in a photo.",
    "keys": "List, create and revoke keys.",
    "kiosk": "Run a door from a camera.",
    "model": "Show, retrain or export the trained model.",
    "receivers": "Send events to webhooks and MQTT brokers.",
    "retention": "Have faces erased after a set time.",
    "subjects": "List, change and erase enrolled people.",
    "verify": "Say whether a photo shows a named person.",
}

HELP = """Face recognition for doors that sees past sunglasses, scarves and masks.

Commands that talk to a server find it at RDLRR_URL and act with the key in RDLRR_KEY. They connect
directly: they ignore HTTP_PROXY and follow no redirect. Results go to standard output, and remarks to
standard error. Files that they save can be read only by their owner.

\b
Exit codes:
  0  Done. For identify, that includes the answer "unknown"
  1  The server refused, somebody was not enrolled, or verify found no match
  2  An option, a name or a file can't be used
  3  The server did not answer
"""


class Rdlrr(click.Group):
    """Holds each package's summaries for the help page, and imports the command that is called.

    `refusals` are further exceptions that are shown as a message, not as a traceback.
    """

    def __init__(self, packages: Mapping[str, Mapping[str, str]], *refusals: type[Exception]) -> None:
        super().__init__("rdlrr", help=HELP, context_settings={"help_option_names": ["-h", "--help"]})
        self._refusals: tuple[type[Exception], ...] = (RdlrrError, OSError, *refusals)
        self._modules = {}
        for package, summaries in packages.items():
            for name, summary in summaries.items():
                self.add_command(click.Command(name, short_help=summary))
                self._modules[name] = f"{package}.{name.replace('-', '_')}"
        click.version_option(__version__)(self)
        connection_options(self)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if name is not None:
            command = import_module(self._modules[name]).command
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when `head` has seen enough
        except self._refusals as error:
            note(f"Error: {error}")
            ctx.exit(next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), 1))


main = Rdlrr({"kiosk.commands": CLIENT_COMMANDS})

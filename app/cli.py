"""The `rdlrr` command. A subcommand is imported only when it runs, so a kiosk loads no server code."""

from importlib import import_module
from typing import Any

import click

from app.problems import Problem
from kiosk import BadInput, RdlrrError, Unreachable
from kiosk.commands.common import connection_options
from kiosk.terminal import note

EXIT_CODES: dict[type[Exception], int] = {BadInput: 2, Unreachable: 3}

SERVER_COMMANDS = {
    "admin-key": "Make a new admin key, on the server's machine.",
    "backup": "Write an encrypted archive of the site.",
    "demo": "See it work on sample faces.",
    "evaluate": "Measure accuracy on your own photos.",
    "models": "Fetch and check the pretrained weights.",
    "restore": "Restore a site from an archive.",
    "secrets": "Make the secrets for Docker Compose.",
    "serve": "Run the server.",
}
CLIENT_COMMANDS = {
    "audit": "Read or export the audit log.",
    "doors": "Add, change, pair and open doors.",
    "enroll": "Enrol people from a folder or a staff list.",
    "identify": "Say who is in a photo.",
    "keys": "List, create and revoke keys.",
    "kiosk": "Run a door from a camera.",
    "model": "Show, retrain or export the trained model.",
    "subjects": "List, change and erase enrolled people.",
    "verify": "Say whether a photo shows a named person.",
}


class LazyGroup(click.Group):
    """Holds a summary of each command for the help page, and imports the one that is called."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if name is not None:
            package = "app" if name in SERVER_COMMANDS else "kiosk"
            command = import_module(f"{package}.commands.{name.replace('-', '_')}").command
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when `head` has seen enough
        except (RdlrrError, Problem, OSError) as error:
            note(f"Error: {error}")
            ctx.exit(EXIT_CODES.get(type(error), 1))


@click.group(
    cls=LazyGroup,
    commands=[
        click.Command(name, short_help=summary)
        for name, summary in (SERVER_COMMANDS | CLIENT_COMMANDS).items()
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="rdlrr-face")
@connection_options
def main() -> None:
    """Face recognition for doors that sees past sunglasses, scarves and masks.

    Commands that talk to a server find it at RDLRR_URL and act with the key in RDLRR_KEY.
    """


if __name__ == "__main__":
    main(prog_name="rdlrr")

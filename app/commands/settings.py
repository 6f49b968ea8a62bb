"""`rdlrr settings`: the reference of the server's settings, from their own descriptions."""

import textwrap

import click

from app.settings import PREFIX, Settings
from kiosk.terminal import say

INDENT = " " * 4


@click.command("settings")
def command() -> None:
    """List the server's settings, each with its default and its meaning.

    They are environment variables. An empty one counts as unset, and a wrong value stops the server with a
    message that names it. Give every replica the same settings.
    """
    for name, field in Settings.model_fields.items():
        variable = field.validation_alias or PREFIX + name.upper()
        say(f"{variable}={field.default or ''}")
        for line in textwrap.wrap(str(field.description), 76, break_on_hyphens=False):
            say(INDENT + line)

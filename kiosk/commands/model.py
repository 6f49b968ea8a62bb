"""`rdlrr model`"""

from pathlib import Path

import click

from kiosk.answers import Model
from kiosk.commands.common import NEW_FILE, ServerGroup, connect, json_option
from kiosk.enrolment import wait_for_training
from kiosk.files import private_file
from kiosk.terminal import note, say, say_fields, say_json


@click.group("model", cls=ServerGroup, default="show")
def command() -> None:
    """Show, retrain or export the trained model."""


@command.command()
@json_option
def show(as_json: bool) -> None:
    """Show the model's state, threshold and training. This is the default."""
    model = connect().model()
    if as_json:
        say_json(model)
        return
    say_fields({name: value for name, value in model.items() if name != "weights"})
    note_missing_weights(model)


@command.command()
@click.option("--wait", is_flag=True, help="Return when training has finished.")
def retrain(wait: bool) -> None:
    """Train again from the stored faces. The present model serves meanwhile."""
    client = connect()
    client.retrain()
    say(f"Model version {wait_for_training(client)['version']} is ready." if wait else "Training has begun.")


@command.command()
@click.argument("file", type=NEW_FILE)
def export(file: Path) -> None:
    """Write D and W to FILE, as .npz. D holds people's faces."""
    with private_file(file) as output:
        connect().export_model(output)
    note(f"Saved {file}")


def note_missing_weights(model: Model) -> None:
    for weights in model["weights"]:
        if not weights["present"]:
            note(f"{weights['name']} is missing. {weights['advice']}")

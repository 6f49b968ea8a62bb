"""`rdlrr receivers`"""

from typing import Any, BinaryIO, get_args
from urllib.parse import urlsplit

import click

from kiosk.answers import EventType, Receiver, ReceiverChanges
from kiosk.commands.common import ServerGroup, confirm, connect, json_option, stacked, yes_option
from kiosk.commands.endpoints import new_webhook, show_signing_secret, sign_in
from kiosk.commands.lookup import find_named
from kiosk.errors import RdlrrError
from kiosk.names import several
from kiosk.terminal import count, local_time, note, say, say_json, say_table

EVENT_TYPES = get_args(EventType)


@click.group("receivers", cls=ServerGroup)
def command() -> None:
    """Send what happens at doors to webhooks and MQTT brokers. RECEIVER is a name or an id.

    The server's /docs describes the messages and the topics, under POST /receivers.
    """


receiver_options = stacked(
    click.option("--webhook", metavar="URL", help="Send signed webhooks to this address."),
    click.option("--mqtt", metavar="URL", help="Publish to this broker, as mqtt://HOST or mqtts://HOST."),
    click.option("--user", metavar="NAME", help="Sign in to it. The password is asked for."),
    click.option(
        "--header",
        "headers",
        metavar="NAME[: VALUE]",
        multiple=True,
        help="Send this with each webhook. A missing value is asked for. Repeatable.",
    ),
    click.option(
        "--certificate", type=click.File("rb"), help="A webhook's own, or that of a broker's authority."
    ),
    click.option("--topic", help="With which MQTT topics begin. [default: rdlrr]"),
    click.option("--discovery", help="Home Assistant's prefix; '' for none. [default: homeassistant]"),
    click.option("--events", metavar="A,B", help=f"Of {', '.join(EVENT_TYPES)}. All at first."),
    click.option("--names/--no-names", default=None, help="Send people's names. Off at first."),
)


@command.command("list")
@json_option
def list_receivers(as_json: bool) -> None:
    """List receivers, and what waits for each. This is the default."""
    receivers = list(connect().receivers())
    if as_json:
        say_json(receivers)
    else:
        _describe(receivers)


@command.command()
@click.argument("name")
@receiver_options
def add(name: str, **options: Any) -> None:
    """Add a receiver. It is sent what happens from now on."""
    changes = _changes(name=name, **options)
    if "target" not in changes:
        raise click.UsageError("Say where to send, with --webhook or --mqtt.")
    _describe([connect().create_receiver(**changes)])
    show_signing_secret(changes["target"])
    note("Next: `rdlrr receivers test RECEIVER`.")


@command.command("set")
@click.argument("receiver")
@click.option("--name", help="A new name.")
@receiver_options
def set_receiver(receiver: str, **options: Any) -> None:
    """Change a receiver. What is not named stays, but --webhook or --mqtt replaces all that goes with it."""
    if not (changes := _changes(**options)):
        raise click.UsageError("Say what to change.")
    client = connect()
    _describe([client.update_receiver(find_named(client.receivers(), receiver, "receiver")["id"], **changes)])
    show_signing_secret(changes.get("target"))


@command.command()
@click.argument("receiver")
def test(receiver: str) -> None:
    """Send a test message now."""
    client = connect()
    delivery = client.test_receiver(find_named(client.receivers(), receiver, "receiver")["id"])
    if not delivery["delivered"]:
        raise RdlrrError(delivery["detail"])
    say("Delivered.")


@command.command()
@click.argument("receiver")
@yes_option
def remove(receiver: str, yes: bool) -> None:
    """Remove a receiver, and the messages that wait for it."""
    client = connect()
    found = find_named(client.receivers(), receiver, "receiver")
    confirm(f"Remove {found['name']}, with {count(found['waiting'], 'message')} waiting?", yes)
    client.remove_receiver(found["id"])
    say(f"Removed {found['name']}.")


def _changes(name: str | None, events: str | None, names: bool | None, **options: Any) -> ReceiverChanges:
    changes = ReceiverChanges()
    if name is not None:
        changes["name"] = name
    if events is not None:
        changes["events"] = several(events, ",")
        if not set() < set(changes["events"]) <= set(EVENT_TYPES):
            raise click.UsageError(f"--events takes one or more of {', '.join(EVENT_TYPES)}.")
    if names is not None:
        changes["names"] = names
    if target := _target(**options):
        changes["target"] = target
    return changes


def _target(
    webhook: str | None,
    mqtt: str | None,
    topic: str | None,
    discovery: str | None,
    user: str | None,
    headers: tuple[str, ...],
    certificate: BinaryIO | None,
) -> dict[str, Any] | None:
    topics = {
        name: text or None for name, text in (("topic", topic), ("discovery", discovery)) if text is not None
    }
    if webhook and mqtt:
        raise click.UsageError("Choose one of --webhook and --mqtt.")
    if topics and not mqtt:
        raise click.UsageError("--topic and --discovery go with --mqtt.")
    if headers and not webhook:
        raise click.UsageError("--header goes with --webhook.")
    if webhook or mqtt:
        target = new_webhook(webhook) if webhook else {"kind": "mqtt", "url": mqtt, **topics}
        return target | sign_in("receiver", user, headers, certificate)
    if user or certificate:
        raise click.UsageError("--user and --certificate go with --webhook or --mqtt.")
    return None


def _origin(url: str) -> str:
    """The rest may hold a secret."""
    address = urlsplit(url)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"


def _describe(receivers: list[Receiver]) -> None:
    say_table(
        ["name", "to", "events", "names", "waiting", "last delivered", "error"],
        (
            [
                receiver["name"],
                receiver["target"] and _origin(receiver["target"]["url"]),
                "all" if len(receiver["events"]) == len(EVENT_TYPES) else receiver["events"],
                receiver["names"],
                receiver["waiting"],
                local_time(receiver["delivered_at"]),
                receiver["error"],
            ]
            for receiver in receivers
        ),
    )

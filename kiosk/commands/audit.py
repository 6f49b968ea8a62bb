"""`rdlrr audit`"""

from itertools import islice
from pathlib import Path

import click

from kiosk.answers import AuditFilter, Event
from kiosk.commands.common import NEW_FILE, connect, connection_options, json_option
from kiosk.commands.lookup import find_door, find_named, find_subject
from kiosk.dates import parse_moment, timestamp
from kiosk.files import private_file
from kiosk.terminal import as_text, local_time, note, say_json, say_table


@click.command("audit")
@click.option("--action", help="Only this action; 'attempt' is a decision at a door.")
@click.option("--outcome", help="Only this outcome, such as granted, denied, or failed for a lock.")
@click.option("--door", help="Only this door.")
@click.option("--subject", help="Only this person.")
@click.option("--key-name", help="Only what this key did.")
@click.option("--since", metavar="TIME", help="As 2030-12-31, or '2030-12-31 08:00'.")
@click.option("--until", metavar="TIME", help="Likewise. A bare date means the start of that day.")
@click.option(
    "--limit", type=click.IntRange(1, 10**6), default=50, show_default=True, help="Events to print."
)
@click.option("--csv", "export", type=NEW_FILE, help="Write every matching event to this file instead.")
@json_option
@connection_options
def command(
    action: str | None,
    outcome: str | None,
    door: str | None,
    subject: str | None,
    key_name: str | None,
    since: str | None,
    until: str | None,
    limit: int,
    export: Path | None,
    as_json: bool,
) -> None:
    """Print the audit log, newest first."""
    client = connect()
    filters = AuditFilter(
        action=action,
        outcome=outcome,
        door_id=door and find_door(client, door)["id"],
        subject_id=subject and find_subject(client, subject)["subject_id"],
        key_id=key_name and find_named(client.keys(), key_name, "key")["id"],
        since=since and timestamp(parse_moment(since)),
        until=until and timestamp(parse_moment(until)),
    )
    if export:
        with private_file(export) as file:
            client.export_audit(file, **filters)
        note(f"Saved {export}")
        return
    events = list(islice(client.audit(**filters), limit))
    if as_json:
        say_json(events)
        return
    say_table(
        ["time", "action", "outcome", "subject", "door", "key", "reason", "score", "changes"],
        map(_row, events),
    )


def _row(event: Event) -> list[object]:
    outcome = event["outcome"]
    if event["lock"] == "failed":
        outcome = f"{outcome}, lock failed"
    changes = "; ".join(
        f"{name}: {as_text(change['old'])} > {as_text(change['new'])}"
        for name, change in (event["changes"] or {}).items()
    )
    # An update's reason only lists the fields again.
    reason = None if changes and event["action"].startswith("update_") else event["reason"]
    if event["target_name"]:
        kind = "receiver" if event["action"].endswith("_receiver") else "key"
        changes = f"{kind} {event['target_name']}; {changes}".removesuffix("; ")
    return [
        local_time(event["at"]),
        event["action"],
        outcome,
        event["subject"],
        event["door_name"],
        event["key_name"],
        reason,
        event["score"],
        changes,
    ]

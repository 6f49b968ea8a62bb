"""`rdlrr retention`"""

import click

from kiosk.answers import Retention, RetentionChanges
from kiosk.commands.common import ServerGroup, connect, json_option
from kiosk.errors import BadInput
from kiosk.terminal import count, headcount, local_time, note, say, say_json, say_table

CAUSES = {"expired": "expires", "no_consent": "withdraws consent", "unseen": "was last seen"}


@click.group("retention", cls=ServerGroup, default="show")
def command() -> None:
    """Have faces erased a set time after a person expires, withdraws consent or was last seen.

    A rule erases photos, templates, what was learnt from them, and kept faces that may be theirs. Their name,
    details and events stay. --unseen waits for somebody whose access has not begun.

    Days count from when the server learnt of the cause, and only while it runs. After a restore, every count
    starts again. If the clock jumps more than a week ahead, or the server was off that long, erasing stops
    and the console says so. Put the clock right, or run trust-clock.
    """


@command.command()
@json_option
def show(as_json: bool) -> None:
    """Show the rules, and whose faces are next. This is the default."""
    retention = connect().retention()
    if as_json:
        say_json(retention)
    else:
        _describe(retention)


@command.command("set")
@click.option("--expired", metavar="DAYS", help="After a person's access ends, or 'never'.")
@click.option("--no-consent", metavar="DAYS", help="After they withdraw consent, or 'never'.")
@click.option("--unseen", metavar="DAYS", help="After they were last matched or enrolled, or 'never'.")
def set_rules(expired: str | None, no_consent: str | None, unseen: str | None) -> None:
    """Change the rules. Nothing is erased for a day afterwards."""
    changes = RetentionChanges()
    if expired is not None:
        changes["expired_days"] = _days(expired)
    if no_consent is not None:
        changes["no_consent_days"] = _days(no_consent)
    if unseen is not None:
        changes["unseen_days"] = _days(unseen)
    if not changes:
        raise click.UsageError("Say what to change.")
    _describe(connect().update_retention(**changes))


@command.command("trust-clock")
def trust_clock() -> None:
    """Go on erasing after the server's clock has jumped ahead. Check its date first."""
    _describe(connect().update_retention(trust_clock=True))


def _days(text: str) -> int | None:
    if text.lower() == "never":
        return None
    if not (text.isdecimal() and int(text)):
        raise BadInput(f"Write a number of days, 1 or more, or 'never', in place of '{text}'.")
    return int(text)


def _describe(retention: Retention) -> None:
    rules = retention["expired_days"], retention["no_consent_days"], retention["unseen_days"]
    for event, days in zip(CAUSES.values(), rules, strict=True):
        say(f"After a person {event}: {'faces are erased in ' + count(days, 'day') if days else 'no rule'}")
    if retention["next"]:
        say("")
        rows = (
            [local_time(due["erase_at"]), due["subject"], due["display_name"], due["cause"]]
            for due in retention["next"]
        )
        say_table(["erased at", "subject", "name", "cause"], rows)
    if more := retention["next_count"] - len(retention["next"]):
        say(f"And {more:,} more.")
    if held := retention["still_held_count"]:
        note(f"Faces are still held of {headcount(held)} who expired or withdrew consent.")
    if retention["clock_in_doubt"]:
        note(
            "The server's clock has jumped, so nothing is erased. "
            f"If it is now {local_time(retention['now'])}, run `rdlrr retention trust-clock`."
        )

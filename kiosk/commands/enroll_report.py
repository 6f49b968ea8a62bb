"""What `rdlrr enroll` prints."""

from collections.abc import Sequence

from kiosk.answers import ListPlan, ListStep
from kiosk.commands.groups import note_new_group
from kiosk.enrolment import Receipt
from kiosk.terminal import as_text, count, headcount, local_time, note, say, say_table

_FIELDS = {"display_name": "name", "starts_at": "start", "expires_at": "expiry"}
_PLANS = {"enroll": "enrol", "add": "add", "update": "update", "skip": "skip"}


def warn_about(plan: ListPlan) -> None:
    for column in plan["columns"]:
        if column["column"] == "ignored":
            note(f"Ignoring the column '{column['title']}'.")
    for group in plan["new_groups"]:
        note_new_group(group["name"], group["nearest"])
    if plan["is_old"]:
        note(
            "This list is older than the last, so it only takes access away. If it is current, add --newest."
        )


def say_steps(plan: ListPlan) -> None:
    steps = [step for step in plan["steps"] if step["action"] in _PLANS]
    if steps:
        say_table(
            ["subject", "name", "plan", "photos", "details"],
            (
                [
                    step["subject"],
                    step["display_name"],
                    _PLANS[step["action"]],
                    len(step["photos"]),
                    _changes(step),
                ]
                for step in steps
            ),
        )
    say(f"{headcount(plan['people'] - len(steps))} would stay the same.")


def say_leavers(leavers: Sequence[ListStep]) -> None:
    if leavers:
        say("No longer on the list:")
        say_table(["subject", "name"], ([step["subject"], step["display_name"]] for step in leavers))


def say_notes(steps: Sequence[ListStep]) -> None:
    for step in steps:
        who = f"{step['display_name']} ({step['subject']})" if step["display_name"] else step["subject"]
        for each in step["notes"]:
            option = f" Add --bring-back {step['subject']!r}." if each["code"] == "erased" else ""
            say(f"{'Skipped ' if step['action'] == 'skip' else ''}{who}: {each['detail']}{option}")


def say_receipts(receipts: Sequence[Receipt]) -> None:
    for receipt in receipts:
        for photo, code, detail in receipt.refusals:
            say(f"Refused {receipt.subject}, {photo or 'all photos'}: {detail} ({code})")
        for other in sorted(receipt.too_close):
            say(f"Warning: {receipt.subject} and {other} look too alike to be told apart.")


def say_totals(people: int, steps: Sequence[ListStep], receipts: Sequence[Receipt]) -> None:
    left_out = [step["subject"] for step in steps if step["action"] == "skip"]
    left_out += [receipt.subject for receipt in receipts if not receipt.enrolled]
    if left_out:
        say(f"Not enrolled: {', '.join(left_out)}")
    new = sum(receipt.is_new and receipt.enrolled for receipt in receipts)
    new += sum(step["action"] == "add" for step in steps)
    updated = {step["subject"] for step in steps if step["action"] == "update" and step["fields"]}
    updated |= {receipt.subject for receipt in receipts if not receipt.is_new and receipt.added}
    say(
        f"{headcount(people)}: {new:,} new, {len(updated):,} updated,"
        f" {people - new - len(updated) - len(left_out):,} unchanged, {len(left_out):,} not enrolled."
    )
    if receipts:
        say(
            f"{count(sum(receipt.added for receipt in receipts), 'photo')} added,"
            f" {sum(receipt.already_there for receipt in receipts)} already there,"
            f" {count(sum(len(receipt.refusals) for receipt in receipts), 'refusal')}."
        )


def _changes(step: ListStep) -> str:
    parts = []
    for name, value in step["fields"].items():
        values = [step["before"][name], value] if name in step["before"] else [value]
        texts = [as_text(local_time(each) if name.endswith("_at") else each) for each in values]
        if name != "display_name" or name in step["before"]:
            parts.append(f"{_FIELDS.get(name, name)} {' -> '.join(texts)}")
    return "; ".join(parts)

"""Why something happened, in the words that the console uses."""

import json
from importlib.resources import files

from app.store.tables import Record

REASONS: dict[str, str] = json.loads((files("app") / "web/assets/console/reasons.json").read_bytes())


def explain(event: Record) -> str | None:
    """A reason that is no code is in words already."""
    if event.lock == "failed":
        return "Granted, but the lock failed"
    return REASONS.get(event.reason, event.reason) if event.outcome in ("denied", "unknown") else event.reason

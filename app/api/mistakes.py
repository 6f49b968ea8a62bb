"""What is wrong with a request's fields: in words where a person may have typed it, else by their names."""

from collections.abc import Mapping, Sequence
from typing import Any

MAX_PLACE = 100
MAX_MESSAGE = 200

_FIELDS = {"subject": "ID", "display_name": "name", "starts_at": "start", "expires_at": "expiry"}
_FIELDS |= {"q": "search", "url": "address", "pin": "PIN"}
_LOCKS_AND_RECEIVERS = (
    "http",
    "webhook",
    "mqtt",
)  # pydantic puts the kind in the path, as if it were a field
_ADVICE = {  # by pydantic's type of error
    "value_error": "{error}",
    "string_too_long": "write at most {max_length} characters",
    "string_too_short": "write at least {min_length} characters",
    "string_pattern_mismatch": "it is not in the expected form",
    "too_long": "give at most {max_length}",
    "too_short": "give at least {min_length}",
    "greater_than": "give more than {gt}",
    "greater_than_equal": "give {ge} or more",
    "less_than": "give less than {lt}",
    "less_than_equal": "give {le} or less",
}


def for_programs(mistake: Mapping[str, Any]) -> dict[str, str]:
    return {
        "field": ".".join(map(str, mistake["loc"][1:] or mistake["loc"]))[:MAX_PLACE],
        "message": mistake["msg"].removeprefix("Value error, ")[:MAX_MESSAGE],
    }


def as_sentence(mistake: Mapping[str, Any]) -> str:
    if mistake["type"] not in _ADVICE:
        return "{field}: {message}.".format_map(for_programs(mistake))
    advice = _ADVICE[mistake["type"]].format_map(mistake["ctx"])[:MAX_MESSAGE]
    place = _in_words(mistake["loc"][1:])[:MAX_PLACE]
    sentence = f"{place}: {advice}" if place else advice
    return f"{sentence[:1].upper()}{sentence[1:].removesuffix('.')}."


def _in_words(path: Sequence[str | int]) -> str:
    """('hours', 0, 'days') -> 'hours, number 1, days'"""
    return ", ".join(
        f"number {step + 1}" if isinstance(step, int) else _FIELDS.get(step, step.replace("_", " "))
        for step in path
        if step not in _LOCKS_AND_RECEIVERS
    )

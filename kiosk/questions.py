"""What the reader of a staff list must be told, and how a command tells it."""

from kiosk.answers import Question
from kiosk.errors import BadInput


class Unclear(BadInput):
    """A list can't be read until a question is answered. The message says with which option."""

    def __init__(self, cause: str, question: Question) -> None:
        super().__init__(f"{cause} {_advice(question)}")
        self.cause = cause
        self.question = question


def _advice(question: Question) -> str:
    about, choices = next(iter(question["about"]), ""), question["choices"]
    match question["option"]:
        case "columns" if len(choices) == 1:
            return f"Say which it is, as in --column {f'{about}={choices[0]}'!r}."
        case "columns":
            return (
                f"Say what each is, as in --column {f'{about}=expiry'!r}, or leave it out with"
                f" --ignore {about!r}. A column may be: {', '.join(choices)}."
            )
        case "meanings":
            options = " or ".join(f"--means {f'{about}={means}'!r}" for means in choices)
            return f"Correct it, or say what it means with {options}."
        case option:
            return f"Or give --{option.replace('_', '-')} {' or '.join(map(repr, choices))}."

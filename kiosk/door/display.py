"""What a kiosk says: a JSON line for each attempt on standard output, prompts on standard error."""

from datetime import datetime

from kiosk.answers import Attempt
from kiosk.terminal import note, say_json

PROMPTS = {
    "look": "Look at the camera.",
    "turn_left": "Turn your head a little to your left.",
    "turn_right": "Turn your head a little to your right.",
    "come_closer": "Come closer.",
    "uncover": "Uncover your face, then turn further.",
    "badge": "Show your badge.",
    "cooldown": "Too many tries. Wait a moment.",
}


class Display:
    def __init__(self) -> None:
        self.lines = 0
        self._showing: str | None = None

    def prompt(self, prompt: str) -> None:
        if prompt != self._showing:
            note(PROMPTS.get(prompt, prompt))
        self._showing = prompt

    def granted(self, attempt: Attempt) -> None:
        person = {"subject": attempt["subject"], "display_name": attempt["display_name"]}
        self._line("granted", attempt, **person, lock=attempt["lock"])
        self.prompt(f"Welcome, {attempt['display_name'] or attempt['subject']}.")
        if attempt["lock"] == "failed":
            note("The lock did not answer.")

    def denied(self, attempt: Attempt | None) -> None:
        self._line("denied", attempt)
        self.prompt("Not admitted.")

    def error(self, attempt: Attempt | None, code: str, detail: str) -> None:
        self._line("error", attempt, error=code, detail=detail)
        self.prompt("Out of service. The door stays shut.")

    def _line(self, outcome: str, attempt: Attempt | None, **more: str | None) -> None:
        now = datetime.now().astimezone().isoformat(timespec="milliseconds")
        say_json(
            {"at": now, "outcome": outcome, "attempt": attempt and attempt["id"], "subject": None} | more
        )
        self.lines += 1

"""What a kiosk says: a JSON line for each attempt on standard output, prompts on standard error."""

from datetime import datetime

from kiosk.answers import Doorway
from kiosk.terminal import note, say_json

PROMPTS = {
    "idle": "Step up to enter.",
    "badge": "Show your badge.",
    "come_closer": "Come closer.",
    "look": "Look at the camera.",
    "turn_left": "Turn your head to your left.",
    "turn_right": "Turn your head to your right.",
    "uncover": "Uncover your face.",
    "lingering": "Step away, so that the next person may step up.",
    "denied": "Not admitted.",
    "lock_failed": "The lock did not answer.",
    "cooldown": "Too many tries. Wait a moment.",
}


class Display:
    def __init__(self) -> None:
        self.lines = 0
        self._showing: str | None = None

    def show(self, answer: Doorway) -> None:
        name = answer["display_name"] or answer["subject"]
        if answer["show"] != "granted":
            self._say(PROMPTS.get(answer["show"], answer["show"]))
        elif name:
            self._say(f"Welcome, {name}.")

    def granted(self, answer: Doorway) -> None:
        person = {"subject": answer["subject"], "display_name": answer["display_name"]}
        self._line("granted", answer["attempt"], **person, lock=answer["lock"])

    def denied(self, attempt: str | None) -> None:
        self._line("denied", attempt)

    def error(self, attempt: str | None, code: str, detail: str) -> None:
        self._line("error", attempt, error=code, detail=detail)
        self._say("Out of service. The door stays shut.")

    def _say(self, text: str) -> None:
        if text != self._showing:
            note(text)
        self._showing = text

    def _line(self, outcome: str, attempt: str | None, **more: str | None) -> None:
        now = datetime.now().astimezone().isoformat(timespec="milliseconds")
        say_json({"at": now, "outcome": outcome, "attempt": attempt, "subject": None} | more)
        self.lines += 1

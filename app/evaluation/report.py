"""One HTML page that needs nothing else: no script, no font, no request."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from app.evaluation import det
from app.evaluation.summary import Summary, percent
from app.evaluation.trial import Outcome
from app.evaluation.worst import Case
from kiosk.answers import Model
from kiosk.enrolment import Receipt
from kiosk.terminal import count

REASONS = {
    "below_threshold": "not alike enough",
    "too_close": "too close to call between two people",
    "covered": "too little of the face was visible",
    "no_face": "no face was found",
    "empty_gallery": "nobody was enrolled",
    "wrong_person": "taken for somebody else",
}


@dataclass(frozen=True)
class Report:
    source: str
    model: Model
    receipts: Sequence[Receipt]
    outcomes: Sequence[Outcome]
    summary: Summary
    worst: Mapping[str, Sequence[Case]]
    repeats: int

    def html(self) -> bytes:
        templates = Environment(
            loader=PackageLoader("app.evaluation"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"percent": percent, "counted": count, "in_words": _in_words}
        misses = Counter(
            each.reason or "wrong_person"
            for each in self.outcomes
            if not each.is_stranger and each.admitted_as != each.person
        )
        page = templates.get_template("report.html").render(
            vars(self),
            made=datetime.now().astimezone(),
            misses=misses.most_common(),
            curve=det.det_curve(self.outcomes),
            det=det,
        )
        return page.encode(errors="replace")  # a file's name need not be Unicode


def _in_words(reason: str) -> str:
    return REASONS.get(reason, reason.replace("_", " "))

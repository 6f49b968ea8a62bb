"""The time after a grant, in which the same person gets no second one."""

from dataclasses import dataclass

from kiosk.client import Client
from kiosk.door.frames import Frame
from kiosk.errors import Refused

# Each glance at a face is an audit row, so they grow rarer while somebody lingers.
GLANCE_SHARE_OF_VISIT = 0.25
LONGEST_GLANCE_GAP = 2.0


@dataclass
class Visit:
    """Watches through /identify, which opens nothing, where another attempt would fire the lock again."""

    subject: str | None
    badge: str | None
    began: float
    rearm_seconds: float
    gone: bool = False
    _empty_since: float | None = None
    _next_glance: float = 0.0

    def gives_way(self, client: Client, frame: Frame) -> bool:
        """Whether the doorway has been empty for long enough, or holds another known person."""
        if frame.at < self._next_glance:
            return False
        try:
            answer = client.identify(frame.image)
        except Refused as refusal:
            if refusal.code != "no_face":
                raise
            if self._empty_since is None:
                self._empty_since = frame.at
            self.gone = frame.at - self._empty_since >= self.rearm_seconds
            return self.gone
        self.may_still_be_there()
        self._next_glance = frame.at + min(
            (frame.at - self.began) * GLANCE_SHARE_OF_VISIT, LONGEST_GLANCE_GAP
        )
        return answer["decision"] == "match" and answer["subject"] != self.subject

    def may_still_be_there(self) -> None:
        self._empty_since = None

"""Everything that the client raises."""

from typing import Any


class RdlrrError(Exception):
    """The root of the tree. The message is written for the person at the keyboard."""


class BadInput(RdlrrError):
    """A file or a value can't be used. The message names the cause."""


class Unreachable(RdlrrError):
    """No answer came, or what answered is not an rdlrr server."""


class Refused(RdlrrError):
    """The server answered with a problem document."""

    def __init__(self, status: int, problem: dict[str, Any], retry_after: float | None = None) -> None:
        self.status = status
        self.problem = problem
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.retry_after = retry_after
        super().__init__(f"{self.detail} ({self.code})")

    @property
    def blames_the_upload(self) -> bool:
        """Whether another photo or person may still succeed, unlike after a bad key or an outage."""
        return self.status in (400, 409, 413, 415, 422)

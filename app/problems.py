"""The one error that the service expects to raise."""

from typing import Any


class Problem(Exception):
    """A refusal with a stable `code` and a `detail` that says what to do; sent as RFC 9457."""

    def __init__(self, status: int, code: str, detail: str, **extra: Any) -> None:
        super().__init__(detail)
        self.status = status
        self.code = code
        self.detail = detail
        self.extra = extra

"""A typed client for the server, and the commands and the door loop that are built on it."""

from kiosk.client import Client, Photo
from kiosk.errors import BadInput, RdlrrError, Refused, Unreachable

__all__ = ["BadInput", "Client", "Photo", "RdlrrError", "Refused", "Unreachable"]

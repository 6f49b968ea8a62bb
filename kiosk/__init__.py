"""A typed client for the server, and the commands and the door loop that are built on it."""

from kiosk.client import Client
from kiosk.errors import BadInput, RdlrrError, Refused, Unreachable
from kiosk.photos import Photo

__version__ = "0.2.1"
__all__ = ["BadInput", "Client", "Photo", "RdlrrError", "Refused", "Unreachable"]

"""A whole site in one encrypted file, and back. docs/backup.md describes the format and the rules."""

from app.backup.archive import Archive, open_archive, write_archive
from app.backup.restoring import Restored, restore

__all__ = ["Archive", "Restored", "open_archive", "restore", "write_archive"]

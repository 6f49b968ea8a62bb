"""A whole site in one encrypted file, and back. `rdlrr restore --help` gives the rules."""

from app.backup.archive import Archive, open_archive, write_archive
from app.backup.restoring import Restored, restore

__all__ = ["Archive", "Restored", "open_archive", "restore", "write_archive"]

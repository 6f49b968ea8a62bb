"""The files that go with a list. They stay with the caller, who says what there is and sends what is new."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from kiosk.errors import BadInput
from kiosk.names import folded


class PhotoFolder:
    """Finds the photo that a cell names, and nothing outside the folder."""

    def __init__(self, path: str, sizes: Mapping[str, int]) -> None:
        """`sizes` has each photo's size in bytes, by its path inside the folder."""
        self._prefix = folded(path.replace("\\", "/").rstrip("/") + "/")
        self._sizes = sizes
        self._by_loose_name = defaultdict(list)
        self._by_subfolder = defaultdict(list)
        for name in sizes:
            for loose in {name, name.rpartition(".")[0]}:
                self._by_loose_name[folded(loose)].append(name)
            self._by_subfolder[folded(name.rpartition("/")[0])].append(name)

    def find(self, cell: str) -> str:
        """As on the machine where the list was typed, case may differ and the suffix may be hidden."""
        if (name := str(PurePosixPath(cell.replace("\\", "/")))) in self._sizes:
            return name
        match self._by_loose_name.get(folded(name).removeprefix(self._prefix), []):
            case []:
                raise BadInput(f"There is no photo called {cell} in the photo folder.")
            case [found]:
                return found
            case alike:
                raise BadInput(f"{cell} could be {alike[0]} or {alike[1]}. Give the exact file name.")

    def named_after(self, subject: str) -> list[str]:
        """The files with this name, whatever their suffix, and those in a subfolder with it."""
        name = folded(subject)
        return [*self._by_loose_name.get(name, []), *self._by_subfolder.get(name, [])]

    def mark(self, name: str) -> str:
        return file_mark(name, self._sizes[name])


def file_mark(name: str, size: int) -> str:
    """By which a file that was sent before is known without reading it."""
    return hashlib.sha256(f"{size} {folded(name)}".encode(errors="replace")).hexdigest()[:12]

"""What a factory's personnel office hands to the installer: a workbook, and a folder of photos."""

import shutil
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import cycle

from PIL import Image

from tests.support.workbooks import workbook

HEADCOUNT = 300
TITLES = ["Employee No", "Badge No", "Name", "Department", "Shift", "Start date", "Consent"]
PORTRAIT = (50, 35, 200, 215)  # of a photo in LFW, without the bystanders


@dataclass(frozen=True)
class Worker:
    number: int
    name: str
    department: str
    shift: str
    badge: str
    starts: date | None = None
    photos: list = field(default_factory=list)  # the first is the office's, and the rest are a door's view

    @property
    def label(self):
        return f"{self.number:05}"

    @property
    def row(self):
        cells = [int(self.badge), self.name, self.department, self.shift, self.starts, "signed"]
        return [(self.number, "00000"), *cells]


class Personnel:
    """Those who come to the doors are Caltech's people, and their colleagues are from LFW."""

    def __init__(self, data, folder):
        self.folder, self.workbook = folder / "photos", folder / "staff.xlsx"
        self.folder.mkdir()
        self._data, self._staff = data, {}

    def photos(self, sitter):
        return sorted((self._data / "caltech" / sitter).iterdir())

    def hire(self, name, department, shift, sitter=None, starts=None):
        number = max(self._staff, default=0) + 1
        photos = self.photos(sitter) if sitter else []
        worker = self._staff[number] = Worker(
            number, name, department, shift, f"88{number:04}", starts, photos
        )
        if photos:
            shutil.copy(photos[0], self.folder / f"{worker.label}.jpg")
        return worker

    def fill_up(self, is_usable):
        sitters = iter(sorted((self._data / "lfw/train").iterdir()))
        shifts = cycle(["Early", "Late", "Night"])
        while len(self._staff) < HEADCOUNT:
            worker = self.hire(f"Worker {len(self._staff) + 1}", "Production", next(shifts))
            portrait = self.folder / f"{worker.label}.jpg"
            while not (portrait.exists() and is_usable(portrait.read_bytes())):
                with Image.open(min(next(sitters).iterdir())) as photo:
                    photo.crop(PORTRAIT).save(portrait, quality=95)

    def change(self, worker, **details):
        self._staff[worker.number] = replace(worker, **details)
        return self._staff[worker.number]

    def strike_off(self, worker):
        del self._staff[worker.number]

    def save(self):
        self.workbook.write_bytes(workbook(TITLES, *(worker.row for worker in self._staff.values())))

"""A staff list and its folder of photos. The server reads the list, and says which photos to send."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import cast

from kiosk.answers import EnrolmentFields, ListOptions, ListPlan
from kiosk.client import Client
from kiosk.enrolment import Person, PhotoSource
from kiosk.errors import BadInput, Refused
from kiosk.files import as_unicode, photos_under, read_photo, read_table
from kiosk.questions import Unclear


class StaffList:
    def __init__(self, client: Client, path: Path, folder: Path, options: ListOptions) -> None:
        self._client = client
        self._file = (as_unicode(path.name), read_table(path))
        self._photos = photos_under(folder)
        self._options = options | ListOptions(
            saved_at=datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(),
            folder=as_unicode(str(folder.absolute())),
            photos={name: photo.stat().st_size for name, photo in self._photos.items()},
        )

    def preview(self) -> ListPlan:
        try:
            return self._client.preview_list(self._file, self._options)
        except Refused as refusal:
            if refusal.code != "bad_list":
                raise
            question = refusal.problem.get("question")
            raise (Unclear(refusal.detail, question) if question else BadInput(refusal.detail)) from None

    def carry_out(self, shown: ListPlan) -> ListPlan:
        """It suspends no leaver but those who were shown."""
        leavers = [step["subject_id"] for step in shown["leavers"] if step["subject_id"]]
        return self._client.import_list(self._file, self._options | ListOptions(leavers=leavers))

    def with_photos(self, plan: ListPlan) -> list[Person]:
        listing = EnrolmentFields(list_name=plan["list_name"], listed_at=plan["listed_at"])
        return [
            Person(
                step["subject"],
                [PhotoSource(name, partial(read_photo, self._photos[name])) for name in step["photos"]],
                step["subject_id"],
                cast(EnrolmentFields, {**step["fields"], "new": True}),
                listing,
            )
            for step in plan["steps"]
            if step["photos"]
        ]

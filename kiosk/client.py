"""One method for each call of the API."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, Self, Unpack, cast

from kiosk import answers
from kiosk.connection import Connection
from kiosk.errors import BadInput
from kiosk.photos import AnyPhoto, as_photo, as_photos

TRAINING_SECONDS = 900.0
IMPORT_SECONDS = 900.0
PEOPLE_AT_ONCE = 200


class Client:
    """A thread-safe connection to one server, with one key.

    `ca_file` is the PEM certificate of a site's own authority, trusted in place of the system's.
    Calls that are safe to repeat wait up to `patience` seconds for a server that sends Retry-After.
    Opening a door, attempts, deleting, and creating keys or doors are never repeated.
    """

    def __init__(
        self, url: str, key: str, *, ca_file: Path | None = None, timeout: float = 120, patience: float = 60
    ) -> None:
        self._http = Connection(url, key, ca_file, timeout, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    # Faces

    def enroll(
        self,
        subject: str,
        photos: AnyPhoto | Iterable[AnyPhoto],
        *,
        subject_id: str | None = None,
        force: bool = False,
        wait: bool = False,
        **details: Unpack[answers.EnrolmentFields],
    ) -> answers.Enrolment:
        given = {"subject_id": subject_id, "force": force, **details}
        form = {"subject": subject} | {name: value for name, value in given.items() if value}
        files = [("images", photo) for photo in as_photos(photos)]
        answer = self._http.patiently("POST", "/enroll", data=form, files=files, **_waiting(wait))
        return cast(answers.Enrolment, answer)

    def identify(
        self,
        image: AnyPhoto,
        *,
        images: bool = False,
        method: answers.Method = "fused",
        faces: answers.Faces = "nearest",
    ) -> answers.Identification:
        query = {"images": images, "method": method, "faces": faces}
        answer = self._http.patiently("POST", "/identify", params=query, files={"image": as_photo(image)})
        return cast(answers.Identification, answer)

    def verify(self, subject: str, image: AnyPhoto, *, images: bool = False) -> answers.Identification:
        answer = self._http.patiently(
            "POST",
            "/verify",
            params={"images": images},
            data={"subject": subject},
            files={"image": as_photo(image)},
        )
        return cast(answers.Identification, answer)

    # People

    def subjects(
        self, search: str | None = None, **only: Unpack[answers.SubjectFilter]
    ) -> Iterator[answers.Subject]:
        return self._http.pages("/subjects", {"q": search, **only})

    def subject(self, subject_id: str) -> answers.Subject:
        return cast(answers.Subject, self._http.patiently("GET", _path("subjects", subject_id)))

    def add_subject(self, **person: Unpack[answers.SubjectChanges]) -> answers.Subject:
        """Somebody with no photo."""
        return cast(answers.Subject, self._http.once("POST", "/subjects", json=person))

    def subject_rights(self, subject_id: str, at: str | None = None) -> Iterator[answers.Right]:
        """For each door, whether they can open it."""
        return self._http.pages(_path("subjects", subject_id, "rights"), {"at": at})

    def update_subject(self, subject_id: str, **changes: Unpack[answers.SubjectChanges]) -> answers.Subject:
        answer = self._http.patiently("PATCH", _path("subjects", subject_id), json=changes)
        return cast(answers.Subject, answer)

    def erase_subject(self, subject_id: str) -> None:
        self._http.once("DELETE", _path("subjects", subject_id))

    def erase_photo(self, subject_id: str, photo_id: str) -> None:
        self._http.once("DELETE", _path("subjects", subject_id, "images", photo_id))

    def export_subject(self, subject_id: str, file: IO[bytes]) -> None:
        self._http.download(_path("subjects", subject_id, "export"), {}, file)

    def retention(self) -> answers.Retention:
        return cast(answers.Retention, self._http.patiently("GET", "/retention"))

    def update_retention(self, **changes: Unpack[answers.RetentionChanges]) -> answers.Retention:
        return cast(answers.Retention, self._http.patiently("PATCH", "/retention", json=changes))

    def update_subjects(self, subject_ids: Sequence[str], **changes: Unpack[answers.SharedChanges]) -> None:
        """All of them or none, and at most PEOPLE_AT_ONCE."""
        self._http.patiently("POST", "/subjects/changes", json={"subject_ids": subject_ids, **changes})

    def erase_subjects(self, subject_ids: Sequence[str]) -> None:
        """All of them or none, and at most PEOPLE_AT_ONCE."""
        self._http.once("POST", "/subjects/erasures", json={"subject_ids": subject_ids})

    # The staff list. `file` is its name and its content.

    def preview_list(self, file: tuple[str, bytes], options: answers.ListOptions) -> answers.ListPlan:
        return self._send_list("/staff-list/preview", file, options)

    def import_list(self, file: tuple[str, bytes], options: answers.ListOptions) -> answers.ListPlan:
        return self._send_list("/staff-list", file, options)

    def _send_list(
        self, path: str, file: tuple[str, bytes], options: answers.ListOptions
    ) -> answers.ListPlan:
        form = {"options": json.dumps(options)}
        answer = self._http.patiently("POST", path, data=form, files={"file": file}, timeout=IMPORT_SECONDS)
        return cast(answers.ListPlan, answer)

    # Groups

    def groups(self) -> Iterator[answers.Group]:
        return self._http.pages("/groups", {})

    def create_group(self, name: str, *, reserved: bool = False) -> answers.Group:
        return cast(
            answers.Group, self._http.once("POST", "/groups", json={"name": name, "reserved": reserved})
        )

    def update_group(self, group_id: str, **changes: Unpack[answers.GroupChanges]) -> answers.Group:
        return cast(answers.Group, self._http.patiently("PATCH", _path("groups", group_id), json=changes))

    def remove_group(self, group_id: str) -> None:
        self._http.once("DELETE", _path("groups", group_id))

    # The model

    def model(self) -> answers.Model:
        return cast(answers.Model, self._http.patiently("GET", "/model"))

    def retrain(self, *, wait: bool = False) -> answers.Model:
        return cast(answers.Model, self._http.patiently("POST", "/model/retrain", **_waiting(wait)))

    def export_model(self, file: IO[bytes]) -> None:
        self._http.download("/model/export", {}, file)

    # Keys and the audit log

    def keys(self) -> Iterator[answers.Key]:
        return self._http.pages("/keys", {})

    def create_key(self, name: str, role: answers.Role, door_id: str | None = None) -> answers.Key:
        body = {"name": name, "role": role, "door_id": door_id}
        return cast(answers.Key, self._http.once("POST", "/keys", json=body))

    def revoke_key(self, key_id: str) -> None:
        self._http.once("DELETE", _path("keys", key_id))

    def audit(self, **filters: Unpack[answers.AuditFilter]) -> Iterator[answers.Event]:
        """Events, newest first."""
        return self._http.pages("/audit", filters)

    def export_audit(self, file: IO[bytes], **filters: Unpack[answers.AuditFilter]) -> None:
        self._http.download("/audit.csv", filters, file)

    def attendance(self, **filters: Unpack[answers.AttendanceFilter]) -> Iterator[answers.Attendance]:
        """Each person's first and last grant, by day."""
        return self._http.pages("/attendance", filters)

    def export_attendance(self, file: IO[bytes], **filters: Unpack[answers.AttendanceFilter]) -> None:
        self._http.download("/attendance.csv", filters, file)

    # Faces from doors

    def denied_face(self, event_id: int) -> bytes:
        return self._http.content("GET", _path("audit", str(event_id), "face"))

    def enroll_denied_face(self, event_id: int, subject_id: str, *, force: bool = False) -> answers.Enrolment:
        path = _path("audit", str(event_id), "face", "enroll")
        body = {"subject_id": subject_id, "force": force}
        return cast(answers.Enrolment, self._http.once("POST", path, json=body))

    def erase_denied_face(self, event_id: int) -> None:
        self._http.once("DELETE", _path("audit", str(event_id), "face"))

    def capture_face(self, door_id: str) -> bytes:
        """Of the next person who looks at the door's camera."""
        return self._http.content("POST", _path("doors", door_id, "capture"))

    # Receivers of events

    def receivers(self) -> Iterator[answers.Receiver]:
        return self._http.pages("/receivers", {})

    def create_receiver(self, **receiver: Unpack[answers.ReceiverChanges]) -> answers.Receiver:
        return cast(answers.Receiver, self._http.once("POST", "/receivers", json=receiver))

    def update_receiver(
        self, receiver_id: str, **changes: Unpack[answers.ReceiverChanges]
    ) -> answers.Receiver:
        answer = self._http.patiently("PATCH", _path("receivers", receiver_id), json=changes)
        return cast(answers.Receiver, answer)

    def remove_receiver(self, receiver_id: str) -> None:
        self._http.once("DELETE", _path("receivers", receiver_id))

    def test_receiver(self, receiver_id: str) -> answers.Delivery:
        return cast(answers.Delivery, self._http.once("POST", _path("receivers", receiver_id, "test")))

    # Doors

    def doors(self) -> Iterator[answers.Door]:
        return self._http.pages("/doors", {})

    def create_door(self, **door: Unpack[answers.DoorChanges]) -> answers.Door:
        return cast(answers.Door, self._http.once("POST", "/doors", json=door))

    def update_door(self, door_id: str, **changes: Unpack[answers.DoorChanges]) -> answers.Door:
        return cast(answers.Door, self._http.patiently("PATCH", _path("doors", door_id), json=changes))

    def remove_door(self, door_id: str) -> None:
        self._http.once("DELETE", _path("doors", door_id))

    def open_door(self, door_id: str) -> answers.Opening:
        return cast(answers.Opening, self._http.once("POST", _path("doors", door_id, "open")))

    def door_rights(self, door_id: str, at: str | None = None) -> Iterator[answers.Right]:
        """Those who can open it."""
        return self._http.pages(_path("doors", door_id, "rights"), {"at": at})

    def holidays(self) -> Iterator[answers.Holiday]:
        return self._http.pages("/holidays", {})

    def set_holiday(self, day: str, name: str = "Holiday") -> answers.Holiday:
        return cast(answers.Holiday, self._http.patiently("PUT", _path("holidays", day), json={"name": name}))

    def remove_holiday(self, day: str) -> None:
        self._http.once("DELETE", _path("holidays", day))

    def pair_door(self, door_id: str) -> answers.Pairing:
        return cast(answers.Pairing, self._http.once("POST", _path("doors", door_id, "pairing")))

    # At a door, with its kiosk key. Nothing is retried: a late frame could open for somebody who has left.

    def heartbeat(self) -> answers.Caller:
        return cast(answers.Caller, self._http.once("POST", "/heartbeat"))

    def watch(
        self,
        image: bytes,
        *,
        badge: str | None = None,
        interval: float | None = None,
        rearm: float | None = None,
    ) -> answers.Doorway:
        """Send a door's next frame, taken `interval` seconds after the last one that was answered."""
        fields = {"badge": badge, "interval": interval, "rearm": rearm}
        form = {name: value for name, value in fields.items() if value is not None}
        answer = self._http.once("POST", "/doorway/frames", data=form, files={"image": image})
        return cast(answers.Doorway, answer)

    def try_pin(self, badge: str, pin: str) -> answers.Doorway:
        return cast(
            answers.Doorway, self._http.once("POST", "/doorway/pin", json={"badge": badge, "pin": pin})
        )

    def stop_watching(self) -> answers.Doorway:
        return cast(answers.Doorway, self._http.once("DELETE", "/doorway"))

    def start_attempt(self, badge: str | None = None) -> answers.Attempt:
        return cast(answers.Attempt, self._http.once("POST", "/attempts", json={"badge": badge}))

    def send_frame(self, attempt_id: str, image: AnyPhoto) -> answers.Attempt:
        answer = self._http.once(
            "POST", _path("attempts", attempt_id, "frames"), files={"image": as_photo(image)}
        )
        return cast(answers.Attempt, answer)

    def end_attempt(self, attempt_id: str) -> None:
        self._http.once("DELETE", _path("attempts", attempt_id))


def _path(*segments: str) -> str:
    """Refuses an id such as '..', which would turn erasing a photo into erasing its owner."""
    for segment in segments:
        if not re.fullmatch(r"[\w-]+", segment):
            raise BadInput(f"'{segment}' is not an id.")
    return "/" + "/".join(segments)


def _waiting(wait: bool) -> dict[str, Any]:
    return {"params": {"wait": True}, "timeout": TRAINING_SECONDS} if wait else {}

"""Changing or erasing many people at once: all of them, or nobody."""

from typing import Annotated, Any
from uuid import UUID

from pydantic import Field

from app.api.fields import Body, Names
from app.api.guard import Call, allow, guarded_router
from app.api.routes.subjects import authority_of
from app.gallery import people
from app.store.tables import Record
from kiosk.client import PEOPLE_AT_ONCE
from kiosk.names import folded

router = guarded_router("people")


class People(Body):
    subject_ids: Annotated[list[UUID], Field(min_length=1, max_length=PEOPLE_AT_ONCE)]


class SharedChanges(People):
    """What is left out stays as it is."""

    suspended: bool | None = None
    add_groups: Names = Field([])
    remove_groups: Names = Field([])

    def for_one(self, person: Record) -> dict[str, Any]:
        leaving = set(map(folded, self.remove_groups))
        groups = [name for name in (*person.groups, *self.add_groups) if folded(name) not in leaving]
        return {"groups": groups, "suspended": person.suspended if self.suspended is None else self.suspended}


@router.post("/subjects/changes", status_code=204)
@allow("admin", "enroller")
def update_subjects(call: Call, changes: SharedChanges) -> None:
    """Suspend, resume or regroup all of these people, or none."""
    site, authority = call.site, authority_of(call)
    if changes.suspended and not (changes.add_groups or changes.remove_groups):
        people.suspend(site.database, call.caller, authority, *changes.subject_ids)
    else:
        people.update_many(site.gallery, call.caller, authority, changes.subject_ids, changes.for_one)


@router.post("/subjects/erasures", status_code=204)
@allow("admin")
def erase_subjects(call: Call, who: People) -> None:
    """Erase all of these people, or none."""
    people.erase(call.site.gallery, call.caller, *dict.fromkeys(who.subject_ids))

"""A person's own data, the rules by which faces are erased, and whom those reach next."""

from datetime import datetime
from functools import partial
from typing import Annotated
from uuid import UUID

from fastapi import Response
from pydantic import BaseModel, Field

from app.api.export import ZIP, zip_file
from app.api.fields import Body
from app.api.guard import Call, allow, guarded_router
from app.api.paging import Limit
from app.privacy import retention
from app.privacy.export import export_person
from app.privacy.retention import Due
from app.store.database import Database
from app.store.tables import now

router = guarded_router("privacy")

Days = Annotated[int | None, Field(ge=1, le=36500, strict=True)]


class Rules(BaseModel):
    expired_days: Days = Field(None, description="After a person's access ends")
    no_consent_days: Days = Field(None, description="After they withdraw consent")
    unseen_days: Days = Field(None, description="After they were last matched or enrolled")


class RuleChanges(Rules, Body):
    """What is left out stays as it is; null turns a rule off."""

    trust_clock: bool = Field(False, description="The clock has jumped, but is right")


class Retention(Rules):
    now: datetime = Field(description="By the server's clock")
    clock_in_doubt: bool = Field(description="It has jumped far ahead, so nothing is erased")
    next: list[Due] = Field(description="Whose faces the rules will erase, the soonest first")
    next_count: int
    still_held: list[Due] = Field(description="Who has expired or withdrawn consent, and still has faces")
    still_held_count: int


@router.get("/subjects/{subject_id}/export", response_class=Response, responses=ZIP)
@allow("admin")
def export_subject(call: Call, subject_id: UUID) -> Response:
    """All that is held about them, as a zip that they can read."""
    write = partial(export_person, call.site.database, call.caller, subject_id, call.site.settings.time_zone)
    return zip_file("personal-data.zip", write)


@router.get("/retention")
@allow("admin", "viewer")
def show_retention(call: Call, limit: Limit = 100) -> Retention:
    return _shown(call.site.database, limit)


@router.patch("/retention")
@allow("admin")
def update_retention(call: Call, changes: RuleChanges, limit: Limit = 100) -> Retention:
    """Nothing is erased for a day after a change."""
    days = changes.model_dump(exclude_unset=True, exclude={"trust_clock"})
    retention.change_rules(call.site.database, call.caller, days, changes.trust_clock)
    return _shown(call.site.database, limit)


def _shown(database: Database, limit: int) -> Retention:
    outlook = retention.outlook(database)
    return Retention(
        **{f"{cause}_days": days for cause, days in outlook.days.items()},
        now=now(),
        clock_in_doubt=outlook.clock_in_doubt,
        next=outlook.next[:limit],
        next_count=len(outlook.next),
        still_held=outlook.still_held[:limit],
        still_held_count=len(outlook.still_held),
    )

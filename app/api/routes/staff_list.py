"""The staff list: what it would change, and changing that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import Form, UploadFile
from pydantic import BaseModel, Field, Json

from app.access.authority import Authority
from app.api.fields import Body, Name, Time
from app.api.guard import Call, allow, guarded_router
from app.api.routes.subjects import SubjectChanges, authority_of
from app.problems import Problem
from app.staff import importing
from app.staff.columns import read_columns
from app.staff.entries import Reading, read_entries
from app.staff.layout import IGNORED
from app.staff.photos import PhotoFolder
from app.staff.plan import NewGroup, Plan, StaffList, Step
from app.staff.sheet import MAX_ROWS, Sheet
from app.store.tables import now
from kiosk.answers import ListColumn, ListMeaning
from kiosk.dates import DateOrder
from kiosk.errors import BadInput
from kiosk.files import MAX_FOLDER_PHOTOS, MAX_TABLE_BYTES
from kiosk.names import folded
from kiosk.questions import Unclear

OPTIONS_BYTES = 16 * 2**20

router = guarded_router("staff list")


class ListOptions(Body):
    name: Name = Field("staff", description="Lists with other names leave each other's people alone")
    sheet: Name | None = None
    encoding: Name | None = None
    date_order: DateOrder | None = None
    columns: dict[str, ListColumn] = Field({}, max_length=1000, description="What each title stands for")
    meanings: dict[str, ListMeaning] = Field({}, max_length=100, description="Of a consent or a status")
    photos: dict[str, int] = Field(
        {}, max_length=MAX_FOLDER_PHOTOS, description="The photo folder: each file's path in it, and its size"
    )
    folder: str = Field("", description="The photo folder's own path, for cells that begin with it")
    saved_at: Time | None = Field(None, description="When the file was saved. By default, now")
    newest: bool = Field(False, description="Take it as the newest list, though it seems old")
    bring_back: list[Name] = Field([], max_length=MAX_ROWS, description="Erased people to enrol again")
    sync: bool = Field(False, description="Suspend whoever an earlier list named and this one lacks")
    max_leavers: int | None = Field(None, ge=0, description="By default, about a tenth of the list's people")
    leavers: list[UUID] | None = Field(
        None, description="Change nothing if it would suspend others than these"
    )


class ListedColumn(BaseModel):
    title: str
    column: str


class ListPlan(BaseModel):
    people: int = Field(description="How many the list names")
    steps: list[Step] = Field(
        description="For those of them who change, or of whom there is something to say"
    )
    leavers: list[Step]
    new_groups: list[NewGroup]
    columns: list[ListedColumn]
    list_name: str
    listed_at: datetime = Field(description="Send this and `list_name` to /enroll with the photos")
    is_old: bool = Field(description="A newer list has been imported, so this one only takes access away")
    refusal: str | None = Field(description="Why the import would be refused")


Options = Annotated[Json[ListOptions] | None, Form(description="As JSON")]


@router.post("/staff-list/preview", form_limits={"max_files": 1, "max_part_size": OPTIONS_BYTES})
@allow("admin", "enroller", lane="lists", max_bytes=MAX_TABLE_BYTES + OPTIONS_BYTES)
def preview_list(call: Call, file: UploadFile, options: Options = None) -> ListPlan:
    """What importing a CSV or .xlsx file would change. `rdlrr enroll --help` describes the file.

    The server keeps no copy. Give `options.saved_at`, so that an old file is noticed. A `bad_list` refusal
    may hold a `question`, which names the option that answers it.
    """
    sheet, staff = _read(call, file, options or ListOptions())
    return _shown(sheet, staff, importing.preview(call.site.database, _authority(call), staff))


@router.post("/staff-list", form_limits={"max_files": 1, "max_part_size": OPTIONS_BYTES})
@allow("admin", "enroller", lane="lists", max_bytes=MAX_TABLE_BYTES + OPTIONS_BYTES)
def import_list(call: Call, file: UploadFile, options: Options = None) -> ListPlan:
    """Do all that needs no photo. Then send each step's `photos` to /enroll, with a newcomer's `fields`.

    Pass the preview's leavers in `options.leavers`. To /enroll, also pass the plan's `list_name` and
    `listed_at`, and `new=true` for a newcomer.
    """
    options = options or ListOptions()
    sheet, staff = _read(call, file, options)
    plan = importing.carry_out(call.site.gallery, call.caller, _authority(call), staff, options.leavers)
    return _shown(sheet, staff, plan)


def _authority(call: Call) -> Authority:
    return replace(authority_of(call), by_hand=False)


def _read(call: Call, file: UploadFile, options: ListOptions) -> tuple[Sheet, StaffList]:
    name = (file.filename or "The list")[:200]
    if len(data := file.file.read(MAX_TABLE_BYTES + 1)) > MAX_TABLE_BYTES:
        raise Problem(413, "too_large", f"{name} is larger than {MAX_TABLE_BYTES >> 20} MiB.")
    reading = Reading(SubjectChanges, call.site.settings.time_zone, options.date_order, options.meanings)
    with _faults_as_problems():
        sheet = read_columns(name, data, options.columns, options.encoding, options.sheet)
        entries = read_entries(sheet, reading)
    return sheet, StaffList(
        name=folded(options.name),
        entries=entries,
        folder=PhotoFolder(options.folder, options.photos),
        saved_at=None if options.newest else options.saved_at or now(),
        bring_back=options.bring_back,
        sync=options.sync,
        max_leavers=options.max_leavers,
    )


@contextmanager
def _faults_as_problems() -> Iterator[None]:
    try:
        yield
    except Unclear as error:
        raise Problem(422, "bad_list", error.cause, question=error.question) from None
    except BadInput as error:
        raise Problem(422, "bad_list", str(error)) from None


def _shown(sheet: Sheet, staff: StaffList, plan: Plan) -> ListPlan:
    return ListPlan(
        people=len(plan.steps),
        steps=[step for step in plan.steps if step.action != "keep" or step.notes],
        leavers=plan.leavers,
        new_groups=plan.new_groups,
        columns=[ListedColumn(title=each.title, column=each.column or IGNORED) for each in sheet.headings],
        list_name=staff.name,
        listed_at=plan.listed_at,
        is_old=plan.is_old,
        refusal=plan.refusal,
    )

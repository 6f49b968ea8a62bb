"""The shapes of the server's JSON. Times are RFC 3339 strings."""

from typing import Any, Literal, NotRequired, TypedDict

Faces = Literal["nearest", "all"]
Method = Literal["fused", "rdlrr", "lh_esrc"]
Role = Literal["admin", "enroller", "viewer", "kiosk"]
EventType = Literal["granted", "denied", "lock_failed", "paused", "offline", "online"]


class EnrolledImage(TypedDict):
    filename: str
    id: str | None
    error: str | None
    detail: str | None
    added: bool


class Enrolment(TypedDict):
    subject: str
    subject_id: str
    model_version: int
    images: list[EnrolledImage]
    too_close: list[str]
    too_close_names: list[str]


class Candidate(TypedDict):
    subject: str
    subject_id: str
    display_name: str | None
    score: float


class Identification(TypedDict):
    decision: Literal["match", "unknown"]
    subject: str | None
    subject_id: str | None
    display_name: str | None
    reason: str | None
    score: float | None
    threshold: float
    candidates: NotRequired[list[Candidate] | None]
    occlusion: float
    face: dict[str, Any]
    aligned_image: str | None
    recovered_image: str | None
    error_image: str | None
    cover_image: str | None
    model_version: int
    faces_seen: int
    faces: NotRequired[list["Identification"] | None]


class SubjectDetails(TypedDict, total=False):
    display_name: str | None
    starts_at: str | None
    expires_at: str | None
    consent: str | None
    groups: list[str]
    badges: list[str]


class SubjectFilter(TypedDict, total=False):
    group: str | None
    suspended: bool | None
    expires_within: int | None  # days
    order: Literal["subject", "name"]


class EnrolmentFields(SubjectDetails, total=False):
    new: bool
    list_name: str
    listed_at: str


class SharedChanges(TypedDict, total=False):
    suspended: bool
    add_groups: list[str]
    remove_groups: list[str]


class SubjectChanges(SubjectDetails, total=False):
    subject: str
    suspended: bool
    pin: str | None


class StoredPhoto(TypedDict):
    id: str
    created_at: str


class Subject(TypedDict):
    subject_id: str
    subject: str
    display_name: str | None
    images: int
    suspended: bool
    starts_at: str | None
    expires_at: str | None
    consent: str | None
    groups: list[str]
    badges: list[str]
    removed_badges: list[str]
    has_pin: bool
    barred: str | None
    created_at: str
    photos: NotRequired[list[StoredPhoto]]


class RetentionRules(TypedDict, total=False):
    expired_days: int | None
    no_consent_days: int | None
    unseen_days: int | None


class RetentionChanges(RetentionRules, total=False):
    trust_clock: bool


class Due(TypedDict):
    subject_id: str
    subject: str
    display_name: str | None
    cause: Literal["expired", "no_consent", "unseen"]
    since: str
    erase_at: str | None


class Retention(RetentionRules):
    now: str
    clock_in_doubt: bool
    next: list[Due]
    next_count: int
    still_held: list[Due]
    still_held_count: int


class GroupChanges(TypedDict, total=False):
    name: str
    reserved: bool


class Group(TypedDict):
    id: str
    name: str
    reserved: bool
    people: int
    doors: list[str]


class Weights(TypedDict):
    name: str
    purpose: str
    present: bool
    advice: str | None


class Model(TypedDict):
    version: int
    state: Literal["empty", "training", "ready", "failed"]
    revised_at: str
    subjects: int
    images: int
    damaged_images: int
    groups: int
    groups_trained: int
    groups_failed: int
    iterations: int | None
    residuals: dict[str, float]
    error: str | None
    input: Literal["photos", "crops"]
    stranger_rate: float
    threshold: float
    thresholds: dict[str, float]
    tuning: dict[str, float]
    detector: str | None
    embedding: str | None
    weights: list[Weights]


class Key(TypedDict):
    id: str
    name: str
    role: Role
    door_id: str | None
    created_at: str
    revoked_at: str | None
    expires_at: str | None
    key: NotRequired[str]  # only when it is created


class Hours(TypedDict):
    days: list[str]
    start: str
    end: str


class DoorChanges(TypedDict, total=False):
    name: str
    lock: dict[str, Any] | None
    groups: list[str]
    hours: list[Hours]
    group_hours: dict[str, list[Hours]]
    challenge: bool
    badge: bool
    pin: bool
    keep_faces_days: int


class Door(TypedDict):
    id: str
    name: str
    lock: dict[str, Any] | None
    groups: list[str]
    hours: list[Hours]
    group_hours: dict[str, list[Hours]]
    challenge: bool
    badge: bool
    pin: bool
    keep_faces_days: int
    picture_check: bool
    last_heartbeat: str | None


class Holiday(TypedDict):
    day: str
    name: str


class Right(TypedDict):
    subject_id: str
    subject: str
    display_name: str | None
    door_id: str
    door_name: str
    by: Literal["face", "pin"] | None
    reason: str | None


class OwnDoor(TypedDict):
    id: str
    name: str
    challenge: bool
    badge: bool
    pin: bool


class Caller(TypedDict):
    id: str
    name: str
    role: Role
    expires_at: str | None
    door: OwnDoor | None
    time_zone: str


class Opening(TypedDict):
    lock: Literal["opened", "failed", "none"]
    detail: str | None


class Pairing(TypedDict):
    code: str
    url: str
    qr: str
    expires_at: str


class Doorway(TypedDict):
    show: str
    retry_after: int | None
    attempt: str | None
    outcome: Literal["pending", "granted", "denied"] | None
    subject: str | None
    display_name: str | None
    lock: str | None


class Attempt(TypedDict):
    id: str
    outcome: Literal["pending", "granted", "denied"]
    prompt: str | None
    face_seen: bool
    expires_at: str
    subject: str | None
    display_name: str | None
    lock: str | None


class AuditFilter(TypedDict, total=False):
    action: str | None
    outcome: str | None
    door_id: str | None
    subject_id: str | None
    key_id: str | None
    since: str | None
    until: str | None
    first_day: str | None
    last_day: str | None
    possible_matches: bool


class Change(TypedDict):
    old: object
    new: object


class Event(TypedDict):
    id: int
    at: str
    action: str
    key_id: str | None
    key_name: str | None
    subject_id: str | None
    subject: str | None
    display_name: str | None
    door_id: str | None
    door_name: str | None
    target_id: str | None
    outcome: str | None
    reason: str | None
    score: float | None
    request_id: str | None
    target_name: str | None
    lock: Literal["opened", "failed", "none"] | None
    changes: dict[str, Change] | None
    nearest_id: str | None  # from here on, null unless an admin asks
    nearest_subject: str | None
    nearest_name: str | None
    nearest_score: float | None
    threshold: float | None
    covered: float | None
    has_face: bool | None


class AttendanceFilter(TypedDict, total=False):
    first_day: str | None
    last_day: str | None
    day_starts: str | None
    door_id: str | None
    subject_id: str | None


class Attendance(TypedDict):
    day: str
    subject_id: str
    subject: str
    display_name: str | None
    first_in: str | None
    last_seen: str


class ReceiverChanges(TypedDict, total=False):
    name: str
    target: dict[str, Any]
    events: list[str]
    names: bool


class Receiver(TypedDict):
    id: str
    name: str
    target: dict[str, Any] | None
    events: list[EventType]
    names: bool
    waiting: int
    delivered_at: str | None
    error: str | None


class Delivery(TypedDict):
    delivered: bool
    detail: str | None


ListColumn = Literal[
    "subject",
    "badges",
    "display name",
    "first name",
    "last name",
    "photo",
    "start",
    "expiry",
    "consent",
    "consent date",
    "status",
    "groups",
    "ignored",
]
ListMeaning = Literal["yes", "no", "active", "inactive"]


class ListOptions(TypedDict, total=False):
    name: str
    sheet: str | None
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None
    columns: dict[str, ListColumn]
    meanings: dict[str, ListMeaning]
    photos: dict[str, int]
    folder: str
    saved_at: str | None
    newest: bool
    bring_back: list[str]
    sync: bool
    max_leavers: int | None
    leavers: list[str] | None


class Question(TypedDict):
    """What must be said before a list can be read."""

    option: str  # of ListOptions
    about: list[str]  # the titles or words in doubt
    choices: list[str]


class ListNote(TypedDict):
    code: Literal["no_consent", "inactive", "erased", "held_back", "missing_photo", "refused"]
    detail: str


class ListStep(TypedDict):
    subject: str
    display_name: str | None
    subject_id: str | None
    action: Literal["enroll", "add", "update", "keep", "skip", "suspend"]
    fields: dict[str, Any]
    before: dict[str, Any]
    photos: list[str]
    notes: list[ListNote]


class NewGroup(TypedDict):
    name: str
    nearest: str | None


class ListedColumn(TypedDict):
    title: str
    column: str


class ListPlan(TypedDict):
    people: int
    steps: list[ListStep]
    leavers: list[ListStep]
    new_groups: list[NewGroup]
    columns: list[ListedColumn]
    list_name: str
    listed_at: str
    is_old: bool
    refusal: str | None

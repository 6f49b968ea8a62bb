"""The schema. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Row,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    false,
)

from app.store.columns import Bytes, Encrypted, EncryptedBytes, EncryptedJSON, EncryptedText, Erasable, Moment

Record = Row[*tuple[Any, ...]]


def now() -> datetime:
    return datetime.now(UTC)


def encrypted_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.columns if isinstance(column.type, Encrypted)]


def scrubbed_tables() -> list[Table]:
    """Those whose deleted rows must leave no trace: they hold secrets, or something about a person."""
    return [
        table
        for table in metadata.sorted_tables
        if table is subjects
        or encrypted_columns(table)
        or any(key.references(subjects) for key in table.foreign_keys)
    ]


SortedText = Text().with_variant(Text(collation="C"), "postgresql")  # in one order on both databases

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

# One row. Every change to the model takes its lock and raises its revision, the model's version.
gallery = Table(
    "gallery",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("input", Text, nullable=False),
    Column("fingerprint", Text),  # of the recogniser that made the templates
    Column("revision", BigInteger, nullable=False, default=0),
    Column("revised_at", Moment, nullable=False, default=now),
    Column("subjects", Integer, nullable=False, default=0),
    Column("images", Integer, nullable=False, default=0),
    Column("unscrubbed", BigInteger),  # the revision of the last erasure, until its traces are gone
)

# One row if the site is encrypted, and none if not.
encryption = Table(
    "encryption",
    metadata,
    Column("key_id", Text, primary_key=True),
    Column("covers", JSON, nullable=False),  # the columns that are under it; an upgrade may bring more
)

# People who are trained together. The big integers are all revisions of the gallery.
shards = Table(
    "shards",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("photos", Integer, nullable=False, default=0),
    Column("revision", BigInteger, nullable=False, default=0),  # replicas reload it when this differs
    Column("changed", BigInteger, nullable=False, default=0),  # it needs training while this is > trained
    Column("trained", BigInteger, nullable=False, default=0),
    Column("awaited", BigInteger, nullable=False, default=0),  # a caller is waiting for this to be trained
    Column("voided", BigInteger, nullable=False, default=0),  # trainings begun before this are thrown away
    Column("changed_at", Moment, nullable=False, default=now),
    Column("iterations", Integer),
    Column("residuals", JSON(none_as_null=True)),
    Column("error", Text),
)

# W and what ranks people. Apart from `shards`, because SQLite rewrites a whole row to change one column.
learnt = Table(
    "learnt",
    metadata,
    Column("shard_id", ForeignKey(shards.c.id), primary_key=True),
    Column("arrays", Erasable, nullable=False),
)

groups = Table(
    "groups",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded", SortedText, nullable=False, unique=True),
    Column("reserved", Boolean, nullable=False, default=False),  # only an admin may put people in it
)

# Each person's part of D, which is read only when they are shortlisted. atoms.py says how it is sealed.
atoms = Table(
    "atoms",
    metadata,
    Column("subject_id", Uuid, primary_key=True),
    Column("shard_id", ForeignKey(shards.c.id), nullable=False, index=True),
    Column("sealed", Bytes, nullable=False),
)

subjects = Table(
    "subjects",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("shard_id", ForeignKey(shards.c.id), nullable=False, index=True),
    Column("subject", Text, nullable=False),
    Column("folded", SortedText, nullable=False, unique=True),
    Column("display_name", Text),
    Column("sort_name", SortedText, nullable=False, default=""),
    Column("search_text", Text, nullable=False, default=""),
    Column("images", Integer, nullable=False, default=0),
    Column("suspended", Boolean, nullable=False, default=False),
    Column("starts_at", Moment),
    Column("expires_at", Moment),
    Column("lapsed", Boolean, nullable=False, default=False),  # the server has seen that expiry pass
    Column("admin_limits", JSON(none_as_null=True)),  # the columns that an enroller may not loosen
    Column("consent", Text),
    Column("groups", JSON, nullable=False, default=list),  # their names
    Column("badges", JSON, nullable=False, default=list),
    Column("removed_badges", JSON, nullable=False, default=list),
    Column("changed_by_hand", JSON(none_as_null=True)),  # what a staff list must not undo
    Column("list_name", Text),  # of the staff list that last named them
    Column("listed_at", Moment),  # when that list was saved
    Column("listed_files", JSON(none_as_null=True)),  # marks of the photos that lists have sent
    Column("pin", EncryptedText),  # its salt and hash
    Column("wrong_pins", Integer, nullable=False, default=0),  # in a row
    Column("created_at", Moment, nullable=False, default=now),
)

# The way from a badge to its holder, kept in step with `subjects.badges`.
badges = Table(
    "badges",
    metadata,
    Column("folded", Text, primary_key=True),
    Column("subject_id", ForeignKey(subjects.c.id, ondelete="CASCADE"), primary_key=True, index=True),
)

photos = Table(
    "photos",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("subject_id", ForeignKey(subjects.c.id), nullable=False),
    Column("position", Integer, nullable=False),  # among the person's photos
    Column("created_at", Moment, nullable=False, default=now),
    Column("template", Erasable, nullable=False),
    Column("digest", Text, nullable=False),
    Column("face", EncryptedBytes, nullable=False),
    Column("checksum", BigInteger),  # of the face; null until a gallery of 0.1.0 is rebuilt
    UniqueConstraint("subject_id", "position"),
)

doors = Table(
    "doors",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("name", Text, nullable=False),
    Column("lock", EncryptedJSON),
    Column("groups", JSON, nullable=False, default=list),
    Column("hours", JSON, nullable=False, default=list),
    Column("group_hours", JSON, nullable=False, default=dict),  # by the group's name, in place of `hours`
    Column("challenge", Boolean, nullable=False, default=True),
    Column("badge", Boolean, nullable=False, default=False),
    Column("pin", Boolean, nullable=False, default=False),
    Column("keep_faces_days", Integer, nullable=False, default=0),  # those of its denials
    Column("last_heartbeat", Moment),
    Column("online", Boolean, nullable=False, default=False, server_default=false()),  # as last recorded
    Column("pairing_digest", Text, unique=True),
    Column("pairing_expires_at", Moment),
    Column("denials", Integer, nullable=False, default=0),  # in a row, the last of them at denied_at
    Column("denied_at", Moment),
    Column("created_at", Moment, nullable=False, default=now),
)

holidays = Table(
    "holidays",
    metadata,
    Column("day", Date, primary_key=True),
    Column("name", Text, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("door_id", ForeignKey(doors.c.id, ondelete="SET NULL")),
    Column("from_environment", Boolean, nullable=False, default=False),
    Column("created_at", Moment, nullable=False, default=now),
    Column("revoked_at", Moment),
    Column("expires_at", Moment),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("door_id", ForeignKey(doors.c.id, ondelete="CASCADE"), nullable=False),
    Column("key_id", ForeignKey(keys.c.id, ondelete="CASCADE"), nullable=False),
    Column("outcome", Text, nullable=False, default="pending"),
    Column("frames", Integer, nullable=False, default=0),
    Column("evidence", EncryptedJSON),  # null once decided
    Column("expires_at", Moment, nullable=False, index=True),
)

# What each kiosk has in view, while somebody is at its door.
doorways = Table(
    "doorways",
    metadata,
    Column("key_id", ForeignKey(keys.c.id, ondelete="CASCADE"), primary_key=True),
    Column("door_id", ForeignKey(doors.c.id, ondelete="CASCADE"), nullable=False),
    Column("step", Integer, nullable=False, default=0),
    Column("seen_at", Moment, nullable=False, default=now),
    Column("state", EncryptedJSON, nullable=False),
)

# An admin is waiting for the next face at a door.
captures = Table(
    "captures",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("door_id", ForeignKey(doors.c.id, ondelete="CASCADE"), nullable=False),
    Column("asked_at", Moment, nullable=False, default=now),
    Column("face", Erasable),
)

# Ids alone, and no foreign keys: an event outlives the person and the door that it is about.
audit = Table(
    "audit",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("at", Moment, nullable=False, default=now),
    Column("action", Text, nullable=False),
    Column("key_id", Uuid),
    Column("subject_id", Uuid),
    Column("door_id", Uuid),
    Column("target_id", Uuid),  # the photo, key or attempt concerned
    Column("outcome", Text),
    Column("reason", Text),
    Column("score", Double),
    Column("request_id", Text),
    Column("changes", JSON(none_as_null=True)),  # by field, its old and new value
    Column("lock", Text),  # what came of a grant; null until the lock has answered
    Column("nearest_id", Uuid),  # whom a denied face was most like. This and the next three are for admins
    Column("nearest_score", Double),
    Column("threshold", Double),
    Column("covered", Double),
    Index(None, "at", "id"),
    Index(None, "action", "at", "id"),
    Index(None, "key_id", "at", "id"),
    Index(None, "subject_id", "at", "id"),
    Index(None, "nearest_id", "at", "id"),
    Index(None, "door_id", "at", "id"),
    Index(None, "outcome", "at", "id"),
    Index("ix_audit_action_outcome", "action", "outcome", "at", "id"),
)

# The faces of denials, at doors that keep them. No backup has them.
kept_faces = Table(
    "kept_faces",
    metadata,
    Column("event_id", ForeignKey(audit.c.id, ondelete="CASCADE"), primary_key=True),
    Column("door_id", ForeignKey(doors.c.id, ondelete="CASCADE"), nullable=False),
    Column("kept_at", Moment, nullable=False, default=now),
    Column("may_show", JSON, nullable=False),  # the ids of those whose erasure takes it along
    Column("is_recognised", Boolean, nullable=False),
    Column("face", Erasable, nullable=False),
)

receivers = Table(
    "receivers",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("name", Text, nullable=False),
    Column("target", EncryptedJSON, nullable=False),  # the webhook or broker, with its secrets
    Column("events", JSON, nullable=False),
    Column("names", Boolean, nullable=False, default=False),
    Column("created_at", Moment, nullable=False, default=now),
    Column("turn", Uuid),  # while a replica is sending to it
    Column("tried_at", Moment),
    Column("failures", Integer, nullable=False, default=0),  # in a row
    Column("error", Text),
    Column("delivered_at", Moment),
    Column("announced", JSON(none_as_null=True)),  # the doors, as a broker was last told of them
    Column("announced_at", Moment),
)

# No foreign key to the receiver: removing one would then hold up a grant, or fail it.
outbox = Table(
    "outbox",
    metadata,
    Column("receiver_id", Uuid, primary_key=True),
    Column("event_id", ForeignKey(audit.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    Column("event_type", Text, nullable=False),
)

# The periods in which the clock ran without a jump, in the order in which the site lived through them.
stretches = Table(
    "stretches",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("began", Moment, nullable=False),
    Column("ended", Moment, nullable=False),
)

# One row, once an admin has set a rule: after how many days faces are erased, for each cause.
retention = Table(
    "retention",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("expired_days", Integer),
    Column("no_consent_days", Integer),
    Column("unseen_days", Integer),
    Column("changed_at", Moment, nullable=False, default=now),
    Column("stretch", Integer, nullable=False),  # the last in which an admin trusted the clock
)

# Kept with or without rules, because the log forgets when somebody was last seen.
countdowns = Table(
    "countdowns",
    metadata,
    Column("subject_id", ForeignKey(subjects.c.id, ondelete="CASCADE"), primary_key=True),
    Column("cause", Text, primary_key=True),
    Column("since", Moment, nullable=False),
)

# The staff lists that have been imported, so that a copy of an old one is known as old.
staff_lists = Table(
    "staff_lists",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("saved_at", Moment, nullable=False),
)

# What a restore must not bring back. A revoked key needs none, because its row stays.
tombstones = Table(
    "tombstones",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("kind", Text, nullable=False),  # subject, photo or receiver
    Column("label_digest", EncryptedText),  # so that a staff list does not bring the person back either
    Column("at", Moment, nullable=False, default=now),
)

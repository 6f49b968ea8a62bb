"""Whom a denied face was nearest to, and the faces that doors keep or capture."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("doors", sa.Column("keep_faces_days", sa.Integer, nullable=False, server_default="0"))
    op.add_column("audit", sa.Column("nearest_id", sa.Uuid))
    for name in ("nearest_score", "threshold", "covered"):
        op.add_column("audit", sa.Column(name, sa.Double))
    op.create_index("ix_audit_nearest_id", "audit", ["nearest_id", "at", "id"])
    op.create_table(
        "kept_faces",
        sa.Column("event_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False),
        sa.Column("door_id", sa.Uuid, nullable=False),
        sa.Column("kept_at", sa.DateTime, nullable=False),
        sa.Column("may_show", sa.JSON, nullable=False),
        sa.Column("is_recognised", sa.Boolean, nullable=False),
        sa.Column("face", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("event_id", name="pk_kept_faces"),
        sa.ForeignKeyConstraint(["event_id"], ["audit.id"], "fk_kept_faces_event_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["door_id"], ["doors.id"], "fk_kept_faces_door_id", ondelete="CASCADE"),
    )
    op.create_table(
        "captures",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("door_id", sa.Uuid, nullable=False),
        sa.Column("asked_at", sa.DateTime, nullable=False),
        sa.Column("face", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id", name="pk_captures"),
        sa.ForeignKeyConstraint(["door_id"], ["doors.id"], "fk_captures_door_id", ondelete="CASCADE"),
    )

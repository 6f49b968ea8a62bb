"""Receivers and their outbox, whether a door is online, and finding events by outcome."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("doors", sa.Column("online", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_audit_outcome", "audit", ["outcome", "at", "id"])
    op.create_index("ix_audit_action_outcome", "audit", ["action", "outcome", "at", "id"])
    op.create_table(
        "receivers",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("target", sa.JSON, nullable=False),
        sa.Column("events", sa.JSON, nullable=False),
        sa.Column("names", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("turn", sa.Uuid),
        sa.Column("tried_at", sa.DateTime),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("delivered_at", sa.DateTime),
        sa.Column("announced", sa.JSON),
        sa.Column("announced_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_receivers")),
    )
    op.create_table(
        "outbox",
        sa.Column("receiver_id", sa.Uuid, nullable=False),
        sa.Column("event_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False),
        sa.Column("event_type", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["event_id"], ["audit.id"], name=op.f("fk_outbox_event_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("receiver_id", "event_id", name=op.f("pk_outbox")),
    )
    op.create_index("ix_outbox_event_id", "outbox", ["event_id"])

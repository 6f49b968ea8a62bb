"""What each kiosk has in view."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("DELETE FROM attempts")  # their evidence has another form now
    op.create_table(
        "doorways",
        sa.Column("key_id", sa.Uuid(), nullable=False),
        sa.Column("door_id", sa.Uuid(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key_id", name=op.f("pk_doorways")),
        sa.ForeignKeyConstraint(["key_id"], ["keys.id"], name=op.f("fk_doorways_key_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["door_id"], ["doors.id"], name=op.f("fk_doorways_door_id"), ondelete="CASCADE"
        ),
    )

"""What is remembered of staff lists, and of what they must not undo."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("subjects", sa.Column("changed_by_hand", sa.JSON))
    op.add_column("subjects", sa.Column("list_name", sa.Text))
    op.add_column("subjects", sa.Column("listed_at", sa.DateTime))
    op.add_column("subjects", sa.Column("listed_files", sa.JSON))
    op.add_column("tombstones", sa.Column("label_digest", sa.Text))
    op.create_table(
        "staff_lists",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("saved_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_staff_lists"),
    )

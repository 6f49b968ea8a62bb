"""A group's own hours at a door, the site's holidays, and PINs."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("doors", sa.Column("group_hours", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("doors", sa.Column("pin", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("subjects", sa.Column("pin", sa.Text()))
    op.add_column("subjects", sa.Column("wrong_pins", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "holidays",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("day", name=op.f("pk_holidays")),
    )

"""A person's access can begin later, and it is known which of their limits an admin set."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("subjects", sa.Column("starts_at", sa.DateTime))
    op.add_column("subjects", sa.Column("admin_limits", sa.JSON))

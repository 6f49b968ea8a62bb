"""An expiry that has passed is remembered, so that a clock which is set back does not undo it."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("subjects", sa.Column("lapsed", sa.Boolean(), nullable=False, server_default=sa.false()))

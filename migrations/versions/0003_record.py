"""Keys that expire, events that hold changes and the lock's answer, and what the clock has shown."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("keys", sa.Column("expires_at", sa.DateTime(), nullable=True))
    op.add_column("audit", sa.Column("changes", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("audit", sa.Column("lock", sa.Text(), nullable=True))
    for answer in ("opened", "failed"):
        op.execute(
            f"UPDATE audit SET lock = '{answer}' WHERE outcome = 'granted' AND request_id IN "
            f"(SELECT request_id FROM audit WHERE action = 'lock' AND outcome = '{answer}')"
        )
    op.create_table(
        "stretches",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("began", sa.DateTime(), nullable=False),
        sa.Column("ended", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_stretches")),
    )
    # So that a wrong clock is noticed at the very start that migrates.
    op.execute("INSERT INTO stretches SELECT 0, at, at FROM audit ORDER BY id DESC LIMIT 1")

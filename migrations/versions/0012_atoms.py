"""A row for each person's atoms. The new fingerprint has the gallery rebuilt and trained, which fills it."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "atoms",
        sa.Column("subject_id", sa.Uuid(), nullable=False),
        sa.Column("shard_id", sa.Uuid(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["shard_id"], ["shards.id"], name=op.f("fk_atoms_shard_id")),
        sa.PrimaryKeyConstraint("subject_id", name=op.f("pk_atoms")),
    )
    op.create_index(op.f("ix_atoms_shard_id"), "atoms", ["shard_id"])

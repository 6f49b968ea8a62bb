"""The people who are trained together are a shard, and a stored face has a checksum."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("photos", sa.Column("checksum", sa.BigInteger()))
    op.drop_index("ix_subjects_group_id", "subjects")
    op.rename_table("groups", "shards")
    for table in ("subjects", "learnt"):
        op.alter_column(table, "group_id", new_column_name="shard_id")
    op.create_index("ix_subjects_shard_id", "subjects", ["shard_id"])
    if op.get_bind().dialect.name == "postgresql":  # SQLite can't rename a constraint
        op.execute("ALTER TABLE shards RENAME CONSTRAINT pk_groups TO pk_shards")
        for table in ("subjects", "learnt"):
            op.execute(f"ALTER TABLE {table} RENAME CONSTRAINT fk_{table}_group_id TO fk_{table}_shard_id")

"""A badge's holder is found by an index, and not by reading everybody."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    badges = op.create_table(
        "badges",
        sa.Column("folded", sa.Text, nullable=False),
        sa.Column("subject_id", sa.Uuid, nullable=False),
        sa.PrimaryKeyConstraint("folded", "subject_id", name="pk_badges"),
        sa.ForeignKeyConstraint(
            ["subject_id"], ["subjects.id"], name="fk_badges_subject_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_badges_subject_id", "badges", ["subject_id"])
    subjects = sa.table("subjects", sa.column("id", sa.Uuid), sa.column("folded_badges", sa.JSON))
    people = op.get_bind().execute(sa.select(subjects)).all()
    op.bulk_insert(
        badges, [{"folded": number, "subject_id": id} for id, numbers in people for number in set(numbers)]
    )
    op.drop_column("subjects", "folded_badges")

"""Groups have a table, people have badges, search ignores accents, and no two doors share a name."""

import sqlalchemy as sa
from alembic import op

from app.store.groups import id_of_free_text
from app.store.tables import Record
from kiosk.names import folded, searchable, unused

revision = "0009"
down_revision = "0008"

SORTED_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    groups = op.create_table(
        "groups",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded", SORTED_TEXT, nullable=False),
        sa.Column("reserved", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_groups")),
        sa.UniqueConstraint("folded", name=op.f("uq_groups_folded")),
    )
    op.drop_column("subjects", "folded_display_name")
    op.add_column("subjects", sa.Column("sort_name", SORTED_TEXT, nullable=False, server_default=""))
    op.add_column("subjects", sa.Column("search_text", sa.Text(), nullable=False, server_default=""))
    for name in ("badges", "folded_badges", "removed_badges"):
        op.add_column("subjects", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))

    spellings: dict[str, str] = {}
    _rewrite_doors(spellings)
    _rewrite_people(spellings)
    op.bulk_insert(
        groups,
        [
            {"id": id_of_free_text(name), "name": name, "folded": folded, "reserved": False}
            for folded, name in spellings.items()
        ],
    )


def _rewrite_doors(spellings: dict[str, str]) -> None:
    doors, rows = _read("doors", "name")
    written, seen = [door.name for door in rows], set()
    for door in rows:
        written.append(name := unused(door.name, written) if folded(door.name) in seen else door.name)
        seen.add(folded(name))
        values = {"name": name, "groups": _spelt_alike(door.groups, spellings)}
        op.execute(doors.update().where(doors.c.id == door.id).values(values))


def _rewrite_people(spellings: dict[str, str]) -> None:
    subjects, rows = _read("subjects", "subject", "display_name", "sort_name", "search_text")
    for person in rows:
        values = {
            "groups": _spelt_alike(person.groups, spellings),
            "sort_name": searchable(person.display_name or person.subject),
            "search_text": searchable(f"{person.subject} {person.display_name or ''}"),
        }
        op.execute(subjects.update().where(subjects.c.id == person.id).values(values))


def _read(name: str, *texts: str) -> tuple[sa.TableClause, list[Record]]:
    table = sa.table(name, sa.column("id", sa.Uuid), sa.column("groups", sa.JSON), *map(sa.column, texts))
    return table, list(op.get_bind().execute(sa.select(table).order_by(sa.column("created_at"))))


def _spelt_alike(names: list[str], spellings: dict[str, str]) -> list[str]:
    """Names that differ only in case were always one group. Its first spelling stands."""
    return list(dict.fromkeys(spellings.setdefault(folded(name), name) for name in names))

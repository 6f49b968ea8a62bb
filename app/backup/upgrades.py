"""What the migrations have done to the tables, done to the rows of an earlier archive as they are read.

A new table needs no entry here, nor does a new column that has a default or may be null.
"""

import json
from collections.abc import Callable
from typing import Any

from app.store.setup import schemas

Step = Callable[[dict[str, Any]], dict[str, Any]]  # on a row as JSON has it


def renamed(old: str, new: str) -> Step:
    return lambda row: {new if name == old else name: value for name, value in row.items()}


def dropped(column: str) -> Step:
    return lambda row: {name: value for name, value in row.items() if name != column}


# Those of schema 0001, whose manifests do not list them.
FIRST_TABLES = ["tombstones", "doors", "keys", "groups", "subjects", "photos", "learnt", "audit"]

# By the migration that made the change. Steps go by today's names of the tables.
RENAMED_TABLES: dict[str, dict[str, str]] = {"0002": {"groups": "shards"}}
STEPS: dict[str, dict[str, Step]] = {
    "0002": {"subjects": renamed("group_id", "shard_id"), "learnt": renamed("group_id", "shard_id")},
    "0009": {"subjects": dropped("folded_display_name")},
    "0013": {"subjects": dropped("folded_badges")},
}


def table_names(schema: str, names: list[str]) -> list[str]:
    """Today's names for these tables of that schema."""
    for migration in _since(schema):
        names = [RENAMED_TABLES.get(migration, {}).get(name, name) for name in names]
    return names


def row_upgrade(schema: str, table: str) -> Callable[[bytes], bytes]:
    """From a line of that schema to one of today's."""
    steps = [step for migration in _since(schema) if (step := STEPS.get(migration, {}).get(table))]

    def upgrade(line: bytes) -> bytes:
        for step in steps:
            line = json.dumps(step(json.loads(line))).encode()
        return line

    return upgrade


def _since(schema: str) -> list[str]:
    known = schemas()
    return known[known.index(schema) + 1 :]

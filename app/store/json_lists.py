"""Looking inside a column that holds a JSON list of texts."""

from typing import Any

from sqlalchemy import ColumnElement, Exists, TableValuedAlias, exists
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import Function


class _Each(Function[Any]):
    inherit_cache = True


@compiles(_Each, "postgresql")
def _each_in_postgres(each: _Each, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_array_elements_text({compiler.process(each.clauses, **options)})"


def elements(column: ColumnElement[Any]) -> TableValuedAlias:
    """A table with a `value` for each of them."""
    return _Each("json_each", column).table_valued("value")


def holds(column: ColumnElement[Any], text: str) -> Exists:
    return exists().where(elements(column).c.value == text)

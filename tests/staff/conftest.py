from datetime import UTC

import pytest

from app.api.routes.subjects import SubjectChanges
from app.staff.columns import read_columns
from app.staff.entries import Reading, read_entries


@pytest.fixture
def read():
    def read(content, columns=None, meanings=None, encoding=None, date_order=None, sheet=None, zone=UTC):
        data = content if isinstance(content, bytes) else content.encode()
        table = read_columns("staff", data, columns or {}, encoding, sheet)
        return read_entries(table, Reading(SubjectChanges, zone, date_order, meanings or {}))

    return read

import pytest

from tests.backup.conftest import back_up, quick_passphrases, rdlrr, restore_to  # noqa: F401
from tests.server.conftest import (  # noqa: F401
    ada,
    admin,
    kind,
    people,
    server,
    set_clock,
    settings,
    start,
    url,
)
from tests.support.files import database_files


@pytest.fixture
def on_disk(url):  # noqa: F811
    """Which of these traces the database's files hold."""

    def on_disk(traces):
        files = database_files(url)
        return [trace for trace in traces if trace in files]

    return on_disk

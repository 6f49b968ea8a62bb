import pytest

from tests.backup.conftest import back_up, quick_passphrases, rdlrr, restore_to  # noqa: F401
from tests.server.conftest import ada, admin, kind, people, server, settings, start, url  # noqa: F401
from tests.server.test_clock import set_clock  # noqa: F401
from tests.support.files import database_files


@pytest.fixture
def on_disk(url):  # noqa: F811
    """Which of these traces the database's files hold."""

    def on_disk(traces):
        files = database_files(url)
        return [trace for trace in traces if trace in files]

    return on_disk

from tests.server.conftest import kind, settings, start, url  # noqa: F401
from tests.server.test_clock import set_clock  # noqa: F401

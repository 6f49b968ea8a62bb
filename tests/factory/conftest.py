from tests.server.conftest import kind, set_clock, settings, start, url  # noqa: F401

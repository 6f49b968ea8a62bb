import socket

import httpx
import pytest

from app.api import connections
from tests.support.server import on_sqlite_only

REQUEST = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"


@on_sqlite_only
@pytest.mark.parametrize(("answered", "sent"), [(False, b""), (False, REQUEST[:-2]), (True, REQUEST[:5])])
def test_a_connection_that_sends_no_whole_request_is_closed(server, monkeypatch, answered, sent):
    monkeypatch.setattr(connections, "HEADERS_SECONDS", 0.3)
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=4) as connection:
        if answered:
            connection.sendall(REQUEST)
            while not connection.recv(1000).endswith(b"}"):
                pass
        connection.sendall(sent)
        assert connection.recv(1) == b""

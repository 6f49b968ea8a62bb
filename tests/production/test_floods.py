"""A real server under more than it can take at once."""

import io
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest
from PIL import Image

from bench.endurance.people import made_up
from tests.support.server import Api, running_server

psutil = pytest.importorskip("psutil")


def connect(server):
    return socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=30)


def limit_handles(server, handles):
    psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_NOFILE, (handles, handles))


@pytest.mark.parametrize("sent", [b"", b"GET /he", b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"])
def test_idle_connections_make_way_for_a_door(sent):
    with running_server() as server, ExitStack() as idle:
        limit_handles(server, 256)
        for _ in range(300):
            with suppress(ConnectionError):
                idle.enter_context(connect(server)).sendall(sent)
        with Api(server.url, server.key) as admin:
            assert admin.enroll("ada", made_up(0)).status_code == 201


def test_many_enrolments_of_many_photos_share_the_file_handles():
    photo = made_up(0)[0] + bytes(2**20)  # too long to be kept in memory
    with running_server() as server, Api(server.url, server.key) as admin, ThreadPoolExecutor(5) as pool:
        limit_handles(server, 400)
        answers = pool.map(lambda number: admin.enroll(str(number), [photo] * 100, force=True), range(5))
        assert [answer.status_code for answer in answers] == [201] * 5


def test_huge_photos_at_once_take_bounded_memory_and_give_it_back():
    file = io.BytesIO()
    Image.new("RGBA", (8000, 8000), "grey").save(file, "PNG", compress_level=1)
    with running_server() as server, Api(server.url, server.key) as admin, ThreadPoolExecutor(4) as pool:
        before = psutil.Process(server.process.pid).memory_info().rss
        assert {answer.status_code for answer in pool.map(admin.identify, [file.getvalue()] * 4)} == {200}
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        assert int(status.partition("VmHWM:")[2].split()[0]) * 1024 < 10**9
        assert psutil.Process(server.process.pid).memory_info().rss < before + 150 * 2**20

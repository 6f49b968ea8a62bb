"""Fetching weights, against a local server."""

import gc
import hashlib
import os
import socket
import socketserver
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from app.commands.models import command
from app.faces import Weights, load_embedder
from app.faces.detector import load_detector
from app.faces.weights import PRETRAINED_FILES, SFACE, YUNET, PretrainedFile
from app.scratch import free_port
from tests.faces.helpers import refusal

CONTENT = b"weights" * 1000


@pytest.fixture
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maker")
    (folder / "net").write_bytes(CONTENT)
    (folder / "junk").write_bytes(b"<html>Sign in to the hotel's network</html>")
    (folder / "moved").mkdir()
    (folder / "moved/index.html").write_bytes(CONTENT)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        yield lambda name: PretrainedFile(
            "net.dat", "testing", url + name, hashlib.sha256(CONTENT).hexdigest()
        )
        server.shutdown()


def fetched(cache, *sources, model_dir=None):
    weights = Weights(model_dir, cache, sources)
    weights.fetch()
    return weights.status()


@pytest.mark.parametrize("name", ["net", "moved"])
def test_weights_are_downloaded_once(source, tmp_path, name):
    assert fetched(tmp_path / "new", source(name))[0].path.read_bytes() == CONTENT
    assert fetched(tmp_path / "new", source("gone"))[0].advice is None


@pytest.mark.parametrize(("name", "cause"), [("gone", "404"), ("junk", "SHA-256")])
def test_a_bad_download_leaves_nothing_and_says_why(source, tmp_path, name, cause):
    (status,) = fetched(tmp_path, source(name))
    assert cause in status.advice
    assert str(tmp_path / "net.dat") in status.advice
    assert not list(tmp_path.iterdir())


def test_an_oversized_download_is_dropped(source, tmp_path, monkeypatch):
    monkeypatch.setattr("app.faces.weights.MAX_DOWNLOAD_BYTES", 1000)
    assert "too large" in fetched(tmp_path, source("net"))[0].advice


def test_a_model_dir_stops_downloads(source, tmp_path):
    assert fetched(tmp_path, source("net"), model_dir=tmp_path)[0].path is None


def test_offline_it_gives_up_after_one_try(source, tmp_path):
    unreachable = replace(source("net"), name="first", url=f"http://127.0.0.1:{free_port()}/")
    assert [status.path for status in fetched(tmp_path, unreachable, source("net"))] == [None, None]


@pytest.mark.parametrize(("file", "load"), [(YUNET, load_detector), (SFACE, load_embedder)])
def test_a_damaged_file_is_named(tmp_path, file, load):
    (tmp_path / file.name).write_text("version https://git-lfs.example/spec/v1")
    assert f"{file.name} is damaged" in refusal(load, Weights(tmp_path, tmp_path)).detail


def test_the_command_lists_the_makers_files(shared, model_dir, tmp_path):
    for source in PRETRAINED_FILES:
        folder = model_dir if (model_dir / source.name).exists() else shared / "models"
        (tmp_path / source.name).symlink_to(folder / source.name)
    result = CliRunner().invoke(command, env={"RDLRR_MODEL_DIR": str(tmp_path)})
    assert result.exit_code == 0
    assert all(str(tmp_path / source.name) in result.output for source in PRETRAINED_FILES)


def test_the_command_fails_on_altered_and_missing_files(tmp_path):
    (tmp_path / YUNET.name).write_bytes(CONTENT)
    result = CliRunner().invoke(command, env={"RDLRR_MODEL_DIR": str(tmp_path)})
    assert result.exit_code == 1
    assert "face detector: not the maker's file" in result.output
    assert "face embedding: missing" in result.output


class SocksProxy(socketserver.StreamRequestHandler):
    """RFC 1928 with no password. It answers the HTTP request itself."""

    def handle(self):
        for reply in self.server.replies:
            self.request.recv(4096)
            self.wfile.write(reply)


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.TCPServer(("127.0.0.1", 0), SocksProxy) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # httpcore leaves its socket
@pytest.mark.usefixtures("proxy")
def test_a_proxy_that_never_answers_is_given_up(source, tmp_path, monkeypatch):
    monkeypatch.setattr("app.faces.weights.PATIENCE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{silent.getsockname()[1]}")
        assert "no answer" in fetched(tmp_path, source("net"))[0].advice
    gc.collect()


def test_weights_come_through_a_socks_proxy(source, proxy, tmp_path, monkeypatch):
    proxy.replies = [b"\5\0", b"\5\0\0\1" + bytes(6), b"HTTP/1.0 200 OK\r\n\r\n" + CONTENT]
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
    assert fetched(tmp_path, source("gone"))[0].path.read_bytes() == CONTENT


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # httpcore leaves its socket
@pytest.mark.parametrize(
    "address", ["socks5://127.0.0.1:{}", "socks4://127.0.0.1:{}", "http://127.0.0.1:{}x"]
)
def test_a_proxy_that_does_not_work_is_only_a_failed_download(source, proxy, tmp_path, monkeypatch, address):
    proxy.replies = [b"HTTP/1.0 400 Bad Request\r\n\r\n"]
    monkeypatch.setenv("ALL_PROXY", address.format(proxy.server_address[1]))
    assert "The download failed" in fetched(tmp_path, source("net"))[0].advice
    gc.collect()

"""Real processes, a database server that may be stopped, and a disk that may be filled."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from app.scratch import free_port
from bench.site import scratch_site
from tests.support.server import DATABASES, postgres_for


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, tmp_path):
    monkeypatch.setenv("RDLRR_MODEL_DIR", str(tmp_path))


@pytest.fixture(params=DATABASES)
def kind(request):
    return request.param


@pytest.fixture
def site(kind):
    with scratch_site("crops", postgres_for(kind)) as site:
        yield site


class Cluster:
    """A PostgreSQL server of the test's own."""

    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.own(folder)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--no-locale")

    def own(self, folder):
        if self.user:
            shutil.chown(folder, self.user)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "--options", options, "--log", self.folder / "log")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def promote(self):
        self._run("pg_ctl", "promote")

    @property
    def pid(self):
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture
def cluster():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        pytest.skip("needs PostgreSQL's initdb and pg_ctl")
    with TemporaryDirectory(prefix="rdlrr-") as folder:
        cluster = Cluster(Path(found).resolve().parent, Path(folder))
        cluster.start()
        yield cluster
        with suppress(subprocess.CalledProcessError):
            cluster.crash()


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self):
        with suppress(OSError), (self.folder / "ballast").open("ab", buffering=0) as ballast:
            while True:
                ballast.write(bytes(2**20))
        assert shutil.disk_usage(self.folder).free == 0

    def free(self):
        (self.folder / "ballast").unlink()


@pytest.fixture
def disk():
    with TemporaryDirectory(prefix="rdlrr-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=64m,mode=755", "rdlrr-test", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("needs the right to mount a small tmpfs")
        yield Disk(Path(folder))
        subprocess.run(["umount", "--lazy", folder], check=True)

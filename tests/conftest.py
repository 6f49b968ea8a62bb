"""Fixtures that find real faces and weights, and skip where there are none."""

import os
import shutil
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the evaluation data and weights in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def model_dir(shared):
    return shared / "models"


@pytest.fixture(scope="session")
def orl():
    """Real photos, by person, that need no ../shared."""
    from app.orl import photos_by_person

    return photos_by_person()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("RDLRR_TEST_EVERYTHING"):
        report.outcome = "failed"
        report.longrepr = f"skipped although RDLRR_TEST_EVERYTHING is set: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def certify(tmp_path_factory):
    """Makes a self-signed certificate: its `file`, its `key`, and a server's `tls` context."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")

    def certify(name, address=None):
        folder = tmp_path_factory.mktemp("certificate")
        request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out pem"
        names = ["-subj", f"/CN={name}", *(["-addext", f"subjectAltName=IP:{address}"] if address else [])]
        subprocess.run([*request.split(), *names], cwd=folder, check=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "pem", folder / "key")
        return SimpleNamespace(file=folder / "pem", key=folder / "key", tls=tls)

    return certify

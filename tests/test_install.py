"""What is installed, and where it can be."""

import re
import tomllib
from pathlib import Path

import pytest

from deploy.check_platform import complaint

ROOT = Path(__file__).parents[1]


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def test_the_full_install_has_all_that_the_client_needs():
    client = project(ROOT / "kiosk")
    needs = {*client["dependencies"], *client["optional-dependencies"]["camera"]}
    assert needs <= {re.sub(r"\[.*\]", "", each) for each in project(ROOT)["dependencies"]}


@pytest.mark.parametrize(
    ("platform", "said"),
    [
        (("3.11", "Linux", "2.28", "x86_64", True), ""),
        (("3.14", "Linux", "2.41", "aarch64", True), ""),
        (("3.13", "Darwin", "15.0.1", "arm64", True), ""),
        (("3.12", "Windows", "", "AMD64", True), ""),
        (("3.15", "Linux", "2.41", "x86_64", True), "this is Python 3.15"),
        (("3.9", "Linux", "2.34", "x86_64", True), "this is Python 3.9"),
        (("3.12", "Darwin", "15.1", "x86_64", True), "64-bit Darwin 15.1 on x86_64"),
        (
            ("3.12", "Linux", "2.36", "aarch64", False),
            "32-bit Linux",
        ),  # under a 64-bit kernel
        (("3.12", "Linux", "", "x86_64", True), "64-bit Linux on x86_64"),  # Alpine
    ],
)
def test_a_platform_without_wheels_is_named(platform, said):
    assert said in complaint(*platform)
    assert bool(complaint(*platform)) == bool(said)

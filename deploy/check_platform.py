"""Stops `make` with a plain message where pip would try to compile for an hour. Old Pythons must run this."""

import platform
import sys

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = "64-bit Linux with glibc 2.28 or later, macOS 15 or later on Apple silicon, or Windows on x86-64"


def complaint(python: str, system: str, release: str, machine: str, is_64_bit: bool) -> str:
    """`release` is the version of glibc or of macOS."""
    version = [int(part) for part in release.split(".") if part.isdecimal()]
    has_wheels = {
        "Linux": machine in ("x86_64", "aarch64") and version >= [2, 28],
        "Darwin": machine == "arm64" and version >= [15],
        "Windows": machine == "AMD64",
    }
    if not (has_wheels.get(system) and is_64_bit):
        this = " ".join(filter(None, [f"{64 if is_64_bit else 32}-bit", system, release, "on", machine]))
        return (
            f"The rdlrr server needs {SYSTEMS}. This is {this}, for which its libraries are not built.\n"
            "Run the server elsewhere. The client alone can run here: see docs/api.md#the-python-client."
        )
    if python not in PYTHONS:
        return (
            f"The rdlrr server needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is Python {python}.\n"
            f"Install one of those and name it, as in: make run PYTHON=python{PYTHONS[-1]}"
        )
    return ""


if __name__ == "__main__":
    python = ".".join(platform.python_version_tuple()[:2])
    libc, libc_version = platform.libc_ver()
    release = platform.mac_ver()[0] or (libc_version if libc == "glibc" else "")
    sys.exit(complaint(python, platform.system(), release, platform.machine(), sys.maxsize > 2**32) or None)

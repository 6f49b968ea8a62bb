"""What the commands do before, or without, a server."""

import subprocess
import sys

import pytest
from click.testing import CliRunner

from app.cli import main
from app.scratch import free_port
from kiosk import BadInput
from kiosk.cli import CLIENT_COMMANDS
from kiosk.files import private_file
from kiosk.hours import parse_hours
from kiosk.terminal import printable, say_table

HEAVY = {"numpy", "scipy", "pydantic", "fastapi", "sqlalchemy", "cv2", "PIL", "onnxruntime", "solver"}


def test_help_and_client_commands_load_no_server_code():
    script = f"""
import sys
from app.cli import main
for name in [[], *([name] for name in {list(CLIENT_COMMANDS)})]:
    main([*name, "--help"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = set(done.stderr.split())
    assert not loaded & HEAVY
    assert {name for name in loaded if name.startswith("app.")} == {"app.cli", "app.problems"}


@pytest.mark.parametrize(
    "line",
    [
        "--url URL keys",
        "keys --url URL",
        "keys --json --url URL",
        "keys --url URL list",
        "keys list --url URL",
    ],
)
def test_url_wins_over_the_environment_wherever_it_stands(line):
    address = f"127.0.0.1:{free_port()}"
    environment = {"RDLRR_KEY": "key", "RDLRR_URL": "not this"}
    result = CliRunner().invoke(main, line.replace("URL", f"http://{address}"), env=environment)
    assert result.exit_code == 3
    assert f"No answer from {address}" in result.stderr


def test_a_missing_key_says_what_to_set():
    result = CliRunner().invoke(main, "subjects", env={"RDLRR_KEY": None})
    assert result.exit_code == 2
    assert "Set RDLRR_KEY" in result.stderr


def test_control_characters_are_shown_as_text():
    assert printable("Zoë\x1b[2J\r\n\x9b\u202e李") == r"Zoë\x1b[2J\r\n\x9b\u202e李"


def test_tables_line_up_with_wide_characters(capsys):
    say_table(["name", "photos"], [["李小龍", 1], ["Bo", None]])
    assert capsys.readouterr().out == "NAME    PHOTOS\n李小龍  1\nBo      -\n"


def test_hours():
    assert parse_hours("Fri-Mon, wed 8:00-18:30") == {
        "days": ["fri", "sat", "sun", "mon", "wed"],
        "start": "08:00",
        "end": "18:30",
    }
    with pytest.raises(BadInput, match="mon-fri 08:00-18:00"):
        parse_hours("weekdays 9-5")


def test_a_private_file_appears_whole_or_not_at_all(tmp_path):
    path = tmp_path / "report"
    path.write_text("old")
    with pytest.raises(TypeError), private_file(path) as file:
        file.writelines([b"half", None])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    with private_file(path) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)

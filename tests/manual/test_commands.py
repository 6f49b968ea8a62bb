"""The manual's commands are parsed against the real ones, and run in the order of reading."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from PIL import Image

from app.cli import main
from kiosk import Client
from kiosk.cli import CLIENT_COMMANDS
from tests.manual.pages import PAGES, ROOT, tokens
from tests.support.command_line import RDLRR, environment
from tests.support.server import running_server
from tests.support.stub_http import stub_http

READING_ORDER = ("get-started", "people", "doors", "site", "api", "privacy")
# Not make, pip or docker, and nothing that needs a camera or somebody in front of one.
RUNNABLE = re.compile(r"curl |export |rdlrr (?!kiosk|doors capture|denials (save|add))")
ADDRESS = re.compile(r"(\w+)://([^/\s'\"]+)")
SHELL_SYNTAX = {">", "|", "&&", ")"}


def lines(block):
    return block.content.replace("\\\n", " ").splitlines()


def arguments(line):
    """What follows `rdlrr`, or the image that runs it, in a line of shell. None if it runs neither."""
    if re.match(r"docker (build|logs)|rdlrr COMMAND", line):
        return None
    line = re.sub(r"^docker compose run --rm \S+", "rdlrr", line)
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    words = [*words, "|"]
    end = next(index for index, word in enumerate(words) if word in SHELL_SYNTAX)
    programs = [index for index, word in enumerate(words[:end]) if Path(word).name == "rdlrr"]
    return words[programs[-1] + 1 : end] if programs else None


def parse(command, words):
    """Raises for a command or an option that does not exist. Values are checked by running them."""
    context = click.Context(command)
    if isinstance(command, click.Group) and words and not words[0].startswith("-"):
        _, subcommand, rest = command.resolve_command(context, words)
        parse(subcommand, rest)
    elif words and "--help" not in words and (default := getattr(command, "default", None)):
        parse(command, [default, *words])
    else:
        _, extra, _ = command.make_parser(context).parse_args(words)
        assert not extra


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_exists(page):
    for token in tokens(page):
        if token.info == "sh" or (token.type == "code_inline" and re.search("rdlrr |^docker", token.content)):
            for line in lines(token):
                if words := arguments(line):
                    parse(main, words)


@pytest.mark.parametrize("line", ["rdlrr door", "rdlrr doors add A --lock x", "rdlrr doors --all"])
def test_a_wrong_command_is_noticed(line):
    with pytest.raises(click.UsageError):
        parse(main, arguments(line))


@pytest.fixture
def folder(orl, certify, tmp_path):
    """The files that the manual's examples name."""
    ada, bo, cy, di, *_ = (photos for photos in orl.values() if len(photos) == 10)
    photos = {"1": ada[0], "2": ada[1], "door": ada[3], "photos/00123": cy[0], "photos/00124": di[0]}
    for name, own in {"ada": ada, "bo": bo}.items():
        photos |= {f"people/{name}/{number}": photo for number, photo in enumerate(own[:3])}
    for name, photo in photos.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        with Image.open(photo) as image:
            image.save(tmp_path / f"{name}.jpg", quality=95)
    shutil.copy(certify("relay").file, tmp_path / "relay.pem")
    (tmp_path / "backups").mkdir()
    (program := tmp_path / ".venv/bin/rdlrr").parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(RDLRR)} "$@"\n')
    program.chmod(0o700)
    return tmp_path


class Reader:
    """Types the manual's code, with every address in it turned to one of this test's own."""

    def __init__(self, server, device, env):
        self.server, self.device, self.env = server, device, env

    def type(self, line):
        line = self._local(line.replace("--webhook https:", "--webhook http:"))
        answer = "739154\n" if "pin" in line else "y\n"  # to a prompt for a PIN, a password or a yes
        if (words := arguments(line)) and words[0] in CLIENT_COMMANDS:  # which is quicker in this process
            result = CliRunner().invoke(main, words, answer, self.env, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"
        else:  # `export` and curl would hide a failure
            self._run("sh", line.removeprefix("export ").replace("curl ", "curl --fail-with-body "), answer)

    def run_python(self, code):
        return self._run(sys.executable, self._local(code))

    def _local(self, code):
        def local(address):
            if address[0] == "http://127.0.0.1:8000":
                return self.server.url
            return f"{address[1]}:{self.device.removeprefix('http:')}"

        return ADDRESS.sub(local, code)

    def _run(self, program, code, typed=""):
        command = [program, "-c", code]
        done = subprocess.run(command, env=self.env, input=typed, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, f"{code}\n{done.stdout}{done.stderr}"
        return done.stdout


@pytest.fixture
def reader(folder, model_dir, monkeypatch):
    """Has made the door Front in the console. One stand-in plays every relay and receiver."""
    if not shutil.which("curl"):
        pytest.skip("needs curl")
    with (
        stub_http(lambda exchange: exchange.reply(200, {})) as device,
        running_server(RDLRR_INPUT="photos", RDLRR_MODEL_DIR=model_dir) as server,
        Client(server.url, server.key) as console,
    ):
        console.create_door(name="Front")
        monkeypatch.chdir(folder)
        env = environment(
            RDLRR_URL=server.url,
            RDLRR_KEY=server.key,
            RDLRR_DATA_DIR=server.data_dir,
            RDLRR_MODEL_DIR=model_dir,
            RDLRR_BACKUP_PASSPHRASE="a long passphrase",
            PATH=f"{folder}/.venv/bin:{os.environ['PATH']}",
            PYTHONPATH=ROOT,
            no_proxy="*",
        )
        yield Reader(server, device, env)


def test_a_reader_can_follow_the_manual(reader):
    for page in (ROOT / "README.md", *(ROOT / f"docs/{name}.md" for name in READING_ORDER)):
        for token in tokens(page):
            if token.info == "csv":
                Path("staff.csv").write_text(token.content)
            elif token.info == "python":
                assert reader.run_python(token.content) == "match ada\n"
            elif token.info == "sh" or (token.type == "code_inline" and " ada" in token.content):
                for line in filter(RUNNABLE.match, lines(token)):
                    reader.type(line)

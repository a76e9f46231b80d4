"""A person with a home folder and a shell, and a Slack on loopback, for tests that run real processes."""

import json
import os
import pty
import re
import select
import subprocess
import sysconfig
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from agy_slack.fake.http import serve_in_thread
from agy_slack.fake.network import Network
from agy_slack.fake.northstar import northstar
from agy_slack.fake.slack import FakeSlack

ROOT = Path(__file__).parents[2]
PROGRAM = Path(sysconfig.get_path("scripts")) / "agy-slack"
PATIENCE = 240


class User:
    def __init__(self, home):
        self.home = home
        self.program = [PROGRAM]
        self.env = {"HOME": str(home), "PATH": "", "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}

    def shell(self, *words, env=None, stdin="", code=0, cwd=None, **options):
        """Runs any program, and returns all that it printed. `code=None` expects any failure."""
        done = subprocess.run(
            list(map(str, words)),
            env=self.env | (env or {}),
            cwd=cwd or self.home,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
            **options,
        )
        assert done.returncode != 0 if code is None else done.returncode == code, done.stdout
        return done.stdout

    def run(self, *words, **options):
        output = self.shell(*self.program, *words, **options)
        assert "Traceback" not in output, output
        return output

    def start(self, *words, env=None, **options):
        return subprocess.Popen(list(map(str, words)), env=self.env | (env or {}), cwd=self.home, **options)

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def servers(self, name):
        return json.loads((self.home / name).read_text("utf-8"))["mcpServers"]

    def files_holding(self, text):
        files = (path for path in self.home.rglob("*") if path.is_file())
        return sorted(path.relative_to(self.home).as_posix() for path in files if text.encode() in path.read_bytes())

    def at_terminal(self, *words, answers, env=None):
        """Types each answer once its prompt has appeared, and returns what the terminal showed."""
        ours, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        with self.start(*self.program, *words, env=env, start_new_session=True, **streams) as process:
            os.close(theirs)
            shown, pending = b"", list(answers.items())
            try:
                while select.select([ours], [], [], PATIENCE)[0] and (chunk := _read_terminal(ours)):
                    shown += chunk
                    if pending and pending[0][0].encode() in shown and shown.endswith(b": "):
                        os.write(ours, pending.pop(0)[1].encode() + b"\n")
            finally:
                process.kill()
                os.close(ours)
        assert not pending, shown.decode()
        return re.sub(r"\x1b\[\d*m", "", shown.decode())

    @contextmanager
    def serving(self, *flags, env=None):
        """Runs `serve --http` on a free port."""
        words = (*self.program, "serve", "--http", "--port", "0", *flags)
        with self.start(*words, env=env, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                greeting = process.stderr.readline() + process.stderr.readline()
                url = re.search(r"http://\S+/mcp", greeting)
                assert url, greeting
                yield Served(url[0], greeting, process)
            finally:
                process.kill()


def _read_terminal(descriptor):
    try:
        return os.read(descriptor, 65536)
    except OSError:  # Linux's way of saying that the other side has closed.
        return b""


@dataclass
class Served:
    url: str
    greeting: str
    process: subprocess.Popen


@dataclass
class LoopbackSlack:
    fake: FakeSlack
    network: Network
    token: str
    root: dict[str, str]
    """The variable that points at it."""

    def shell_with(self, token=None):
        return self.root | {"SLACK_USER_TOKEN": token or self.token}


@pytest.fixture
def user(tmp_path):
    home = tmp_path / "Søren's home"
    home.mkdir()
    return User(home)


@pytest.fixture
def loopback():
    fake, token = northstar()
    network = Network(fake)
    with serve_in_thread(network) as url:
        yield LoopbackSlack(fake, network, token, {"SLACK_MCP_API_URL": url})

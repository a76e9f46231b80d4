"""An install that is killed, runs out of disk or meets a read-only home loses nothing."""

import errno
import json
import os
import resource
import signal
import subprocess
import sys

import pytest

from agy_slack.config.files import write_atomically
from agy_slack.errors import BadConfig

GEMINI = ".gemini/settings.json"
BEFORE = json.dumps({"mcpServers": {"x": {"command": "x"}}, "notes": "n" * 5000})

KILLED_AT_A_RENAME = """
import os, signal, sys
from agy_slack.cli.main import main
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event == "os.rename" and str(arguments[0]).endswith(".tmp"):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
main()
"""


@pytest.mark.parametrize("step", range(1, 6), ids=["profile", "token", "backup", "original", "config"])
def test_a_kill_at_any_write_leaves_whole_files(user, loopback, step):
    path = user.write(GEMINI, BEFORE)
    user.run("login", stdin=loopback.token, env=loopback.root)
    words, env = (
        ("install", "--client", "gemini", "--mode", "readonly"),
        loopback.shell_with(loopback.fake.add_token("U0SAM")),
    )
    user.shell(sys.executable, "-c", KILLED_AT_A_RENAME, step, *words, env=env, code=-signal.SIGKILL)
    assert path.read_text() == BEFORE
    assert "@sam" in user.run("install", "--client", "gemini").partition("starts with")[2]
    user.run("logout")
    assert user.files_holding("xoxp-") == []


def test_a_write_that_stops_half_way_changes_nothing(user):
    path = user.write(GEMINI, BEFORE)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(BEFORE) + 10, len(BEFORE) + 10))

    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    output = user.run("install", "--client", "gemini", "--demo", env=env, code=1, preexec_fn=limit_files)
    assert f"Cannot write {path}" in output
    assert (path.read_text(), list(path.parent.iterdir())) == (BEFORE, [path])


@pytest.mark.parametrize(("code", "fix"), [(errno.ENOSPC, "Free some space"), (errno.EROFS, "writable")])
def test_a_full_or_read_only_disk_is_explained(tmp_path, monkeypatch, code, fix):
    def fail(descriptor):
        raise OSError(code, os.strerror(code))

    path = tmp_path / "file"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(BadConfig, match=fix):
        write_atomically(path, "new")
    assert path.read_text() == "old"


def test_nothing_is_edited_where_no_backup_can_be_made(user):
    path = user.write(GEMINI, BEFORE)
    user.write(".config", "not a folder")
    assert ".config/agy-slack" in user.run("install", "--client", "gemini", "--demo", code=1)
    assert path.read_text() == BEFORE


def test_a_read_only_config_is_left_alone(user):
    path = user.write(GEMINI, BEFORE)
    path.chmod(0o444)
    assert "read-only" in user.run("install", "--client", "gemini", "--demo", code=1)
    assert path.read_text() == BEFORE


def test_installs_at_the_same_time_keep_each_others_entries(user):
    words = (*user.program, "install", "--client", "gemini", "--profile")
    running = [user.start(*words, name, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) for name in "abc"]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert sorted(user.servers(GEMINI)) == ["agy-slack-a", "agy-slack-b", "agy-slack-c"]

"""The tools at a prompt: in a pipe, and on a real pseudo-terminal."""

import os
import pty
import re
import signal
import subprocess
import sys

import pytest

from agy_slack.tools.catalog import TOOLS
from tests.support.loopback import COMMAND, eventually
from tests.support.world import listed_ts


def piped(*arguments, stdin=b"", **environ):
    """In a session of its own, so that it has no controlling terminal."""
    done = subprocess.run(
        [*COMMAND, *arguments],
        input=stdin,
        capture_output=True,
        env=os.environ | environ,
        start_new_session=True,
        check=False,
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def on_terminal(*arguments, stdin=None, when=b"[y/N]", keys=b"", **environ):
    """Types `keys` once `when` is on the screen."""
    screen, terminal = pty.openpty()
    takes_terminal = "import fcntl, termios, runpy; fcntl.ioctl(1, termios.TIOCSCTTY); runpy.run_module('agy_slack')"
    with subprocess.Popen(
        [sys.executable, "-c", takes_terminal, *arguments],
        stdin=terminal if stdin is None else subprocess.PIPE,
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"} | environ,
        start_new_session=True,
    ) as process:
        os.close(terminal)
        if stdin is not None:
            process.stdin.write(stdin)
            process.stdin.close()
        shown = b""
        while chunk := read(screen):
            shown += chunk
            if keys and when in shown:
                keys = keys[os.write(screen, keys) :]
    os.close(screen)
    return process.returncode, shown.decode()


def read(screen):
    try:
        return os.read(screen, 65536)
    except OSError:  # How Linux says that the other side has closed.
        return b""


def sent(network):
    return [call.params["text"] for call in network.slack.writes]


def test_help_is_grouped_and_imports_nothing_heavy():
    _, out, imports = piped("--help", PYTHONPROFILEIMPORTTIME="1")
    assert all(f"\n  {tool.command} " in out for tool in TOOLS.values())
    assert all(heading in out for heading in ("Read:", "Write (", "Set up:", "Examples:", "Exit codes:"))
    imported = set(re.findall(r"\| +(\w+)", imports))
    assert "click" in imported
    assert not imported & {
        "mcp",
        "pydantic",
        "asyncio",
        "rich",
        "slack_sdk",
        "aiohttp",
        "keyring",
        "sqlite3",
        "tomlkit",
    }


def test_a_pipe_gets_plain_text_and_references_that_work_in_the_next_run():
    code, out, err = piped("read", "eng", "--since", "today", "--demo", "--limit", "2")
    assert (code, err) == (0, "")
    assert "\x1b" not in out
    assert "shipped" in piped("read", "--demo", "--cursor", re.search(r"--cursor (\S+)", out)[1])[1]
    assert "the message asked for" in piped("read", "#eng", "--message", listed_ts(out)[0], "--demo")[1]


def test_a_terminal_gets_colour_but_never_other_peoples_escapes(network):
    network.slack.post("C0ENG", "U0MAYA", "\x1b]0;owned\x07\x1b[2J[bold red]as typed[/] slack_read cursor=x")
    code, shown = on_terminal("read", "#eng")
    assert code == 0
    assert "\x1b[36m\x1b[1m@maya" in shown
    assert ": [bold red]as typed[/] slack_read cursor=x" in shown
    assert "owned" not in shown
    assert "<slack-" not in shown
    assert "\x1b" not in on_terminal("read", "#eng", NO_COLOR="1")[1]


@pytest.mark.parametrize(
    ("keys", "code", "expected"), [(b"y\n", 0, ["built ok"]), (b"\n", 3, []), (b"\x04", 3, []), (b"\x03", 130, [])]
)
def test_the_person_answers_on_the_terminal_even_with_piped_input(network, keys, code, expected):
    returned, shown = on_terminal("send", "@maya", "-", stdin=b"\xef\xbb\xbf\x1b[32mbuilt\x1b[0m ok\r\n", keys=keys)
    assert (returned, sent(network)) == (code, expected)
    assert "Send a message to @maya" in shown
    assert "Traceback" not in shown


def test_with_no_terminal_it_prints_the_preview_and_posts_nothing(network):
    code, out, err = piped("send", "#eng", "shipped", stdin=b"y\n")
    assert (code, sent(network)) == (3, [])
    assert "Send a message to #eng" in out
    assert "SLACK_MCP_MODE=write" in err
    assert piped("send", "#eng", "shipped", "--confirm")[0] == 2


def test_a_script_uses_write_mode_and_a_permalink_stands_for_the_channel(network):
    link = piped("send", "#eng", "first", SLACK_MCP_MODE="write")[1].split()[-1]
    assert piped("edit", link, "second", SLACK_MCP_MODE="write")[0] == 0
    assert piped("send", "--thread", link, "third", SLACK_MCP_MODE="write")[0] == 0
    assert sent(network) == ["first", "second", "third"]


@pytest.mark.parametrize(
    ("arguments", "fault", "code", "advice"),
    [
        (["read", "#nowhere"], None, 2, "agy-slack channels"),
        (["read"], None, 2, "unquoted #eng"),
        (["send", "eng", "two", "words"], None, 2, "Put quotes"),
        (["raed"], None, 2, "Did you mean read?"),
        (["send", "eng", "@here"], None, 3, "--ping-all"),
        (["whoami"], ("auth.test", "token_revoked"), 4, "agy-slack login"),
        (["search", "a", "b"], ("search.messages", "500"), 5, "Try again"),
        (["send", "eng", "hi"], ("chat.postMessage", "drop"), 6, "Outcome unknown"),
    ],
)
def test_exit_codes(network, arguments, fault, code, advice):
    if fault:
        network.fail(*fault, times=None)
    returned, out, err = piped(*arguments, SLACK_MCP_MODE="write")
    assert (returned, out) == (code, "")
    assert advice in err


def test_endless_input_is_refused():
    with open("/dev/zero", "rb") as endless:  # noqa: PTH123
        done = subprocess.run([*COMMAND, "send", "eng", "-", "--demo"], stdin=endless, capture_output=True, check=False)
    assert done.returncode == 2
    assert b"12,000" in done.stderr


def test_a_long_wait_shows_progress_and_ctrl_c_is_quiet(network):
    network.fail("conversations.history", "hang")
    code, shown = on_terminal("read", "eng", when=b"Waiting for Slack", keys=b"\x03")
    assert code == 130
    assert "Traceback" not in shown


def test_ctrl_c_lets_a_started_write_finish_and_says_so(network):
    network.fail("chat.postMessage", "429")
    environ = os.environ | {"SLACK_MCP_MODE": "write"}
    with subprocess.Popen([*COMMAND, "send", "eng", "hi"], stderr=subprocess.PIPE, env=environ) as process:
        eventually(lambda: network.throttled)
        process.send_signal(signal.SIGINT)
        assert b"Check before you repeat it" in process.stderr.read()
    assert sent(network) == ["hi"]


def test_a_broken_pipe_is_quiet():
    with subprocess.Popen([*COMMAND, "unreads", "--demo"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def completions(line, **environ):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split(" ")) - 1), "_AGY_SLACK_COMPLETE": "bash_complete"}
    return [row.partition(",")[2] for row in piped(**words, **environ)[1].split()]


def test_completion_comes_from_the_cache_within_the_rules(network):
    assert "_AGY_SLACK_COMPLETE" in piped("completion", "bash")[1]
    piped("channels")
    network.slack.calls.clear()
    assert completions("agy-slack unr") == ["unreads"]
    assert completions("agy-slack read h") == ["hr"]
    assert "hr" not in completions("agy-slack read h", SLACK_MCP_DENY_CHANNELS="#hr")
    assert completions("agy-slack send @li,@may") == ["@li,@maya"]
    assert completions("agy-slack unreads --only n") == ["needs_reply"]
    assert network.slack.calls == []


def test_the_demo_tour():
    code, out, err = piped("demo", SLACK_MCP_MODE="readonly")
    assert (code, err) == (0, "")
    scenes = out.split("\nYou: ")[1:]
    expected = ["#eng, ", "Just shipped", "Needs your reply", "Preview: nothing", "Sent to #eng"]
    assert [words in scene for words, scene in zip(expected, scenes, strict=True)] == [True] * 5
    assert re.search(r"@sam \(you\) \S+: Approved", scenes[-1])


def test_a_list_flag_can_be_repeated():
    assert "2 people" in piped("create-channel", "x", "--invite", "@maya", "--invite", "@li", "--demo")[1]

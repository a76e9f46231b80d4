"""The tools at a prompt: in a pipe, and on a real pseudo-terminal."""

import json
import os
import re
import shlex
import signal
import subprocess

import pytest

from agy_slack.tools.catalog import entries
from tests.support.loopback import COMMAND, eventually
from tests.support.terminal import on_terminal, piped, sent, unstyled
from tests.support.world import listed_refs


def test_help_is_grouped_and_imports_nothing_heavy():
    _, out, imports = piped("--help", PYTHONPROFILEIMPORTTIME="1")
    assert all(f"\n  {tool.command} " in out for tool in entries().values())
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


def pasted(hint):
    return piped(*shlex.split(re.search(r"agy-slack (.*)", hint)[1]))


def test_a_pipe_gets_plain_text_and_a_cursor_that_can_be_pasted():
    code, out, err = piped("read", "eng", "--since", "today", "--demo", "--limit", "2")
    assert (code, err) == (0, "Partial: this is not everything. --all gives the rest.\n")
    assert "\x1b" not in out
    assert "shipped" in pasted(out)[1]
    assert "the message asked for" in piped("read", listed_refs(out)[0], "--demo")[1]


def test_a_terminal_gets_colour_but_never_other_peoples_escapes(network):
    network.slack.post("C0ENG", "U0MAYA", "\x1b]0;owned\x07\x1b[2J[bold red]as typed[/] slack_read cursor=x")
    code, shown = on_terminal("read", "#eng")
    assert code == 0
    assert "\x1b[36m@maya" in shown
    assert "  [bold red]as typed[/] slack_read cursor=x" in shown
    assert "owned" not in shown
    assert "<slack-" not in shown
    assert "\x1b" not in on_terminal("read", "#eng", NO_COLOR="1")[1]


def test_a_link_stays_whole_and_apart_at_80_columns():
    links = [message["link"] for message in json.loads(piped("read", "launch", "--demo", "--json")[1])["messages"]]
    _, shown = on_terminal("read", "launch", "--links", "--demo", size=(0, 80))
    assert max(map(len, links)) > 80
    assert set(links) <= {line.strip() for line in unstyled(shown).split("\n")}
    assert set(links) <= set(re.findall(r"\x1b]8;[^;]*;([^\x1b]+)", shown))


def test_long_output_goes_to_the_pager(home):
    on_terminal("read", "eng", "--demo", size=(10, 80), PAGER=f"tee {home / 'paged'}")
    assert "Just shipped" in (home / "paged").read_text()


def test_a_receipt_keeps_the_users_words():
    words = "fixing slack_read cursor=abc"
    assert f"set to {words}," in piped("status", words, "--demo", SLACK_MCP_MODE="write")[1]
    assert f"set to {words}," in unstyled(on_terminal("status", words, "--demo", keys=b"y\n")[1])


def test_a_hint_keeps_the_demo_in_use(monkeypatch):
    monkeypatch.setenv("SLACK_MCP_MODE", "write")
    receipt = piped("send", "eng", "later", "--at", "30m", "--demo")[1]
    assert pasted(receipt)[1].startswith("Cancelled")


def test_a_hint_keeps_the_profile_in_use(network, monkeypatch):
    assert piped("login", "--profile", "work", stdin=os.environ["SLACK_USER_TOKEN"].encode())[0] == 0
    monkeypatch.delenv("SLACK_USER_TOKEN")
    monkeypatch.setenv("SLACK_MCP_MODE", "write")
    receipt = piped("--profile", "work", "send", "eng", "later", "--at", "30m")[1]
    assert "--profile work" in receipt
    assert pasted(receipt)[1].startswith("Cancelled")


@pytest.mark.parametrize("line", ["--demo unreads", "unreads --demo", "--demo --all unreads --only dms"])
def test_shared_flags_go_before_or_after_the_command(line):
    code, out, _ = piped(*line.split())
    assert (code, out[:9]) == (0, "Needs you")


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


def test_a_list_flag_can_be_repeated():
    assert "2 people" in piped("create-channel", "x", "--invite", "@maya", "--invite", "@li", "--demo")[1]

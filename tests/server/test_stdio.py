"""The server as a process."""

import json
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.loopback import COMMAND, RawServer, eventually

HELLO = {"channel": "#eng", "text": "hello once"}


def posted(network):
    return [message for message in network.slack.messages("C0ENG") if message["text"] == HELLO["text"]]


def test_antigravitys_opening_frames_and_clean_output():
    with RawServer("--demo", PYTHONIOENCODING="ascii", LC_ALL="C") as server:
        assert server.request("server/discover").keys() & {"result", "error"}
        server.send("notifications/roots/list_changed", notify=True)
        server.process.stdin.write(b"not json\n")
        assert "李伟" in server.initialize().call("users", query="li")
        assert all(json.loads(line.decode("utf-8")) and b"\r" not in line for line in server.lines)
        server.process.stdin.close()
        assert server.process.wait(30) == 0
        assert server.process.stdout.read() == b""


def test_nothing_touches_slack_before_a_tool_is_called(network):
    with RawServer() as server:
        assert len(server.initialize().request("tools/list")["result"]["tools"]) == 15
        assert network.slack.calls == []
        assert "shipped" in server.call("read", channel="#eng", since="this morning")


@pytest.mark.parametrize(
    ("environ", "advice"),
    [
        ({}, "agy-slack login"),
        ({"SLACK_USER_TOKEN": "${SLACK_USER_TOKEN}"}, "agy-slack login"),
        ({"SLACK_MCP_MODE": "yolo"}, "readonly"),
        ({"SLACK_USER_TOKEN": "xoxp-1-closed-port"}, "unreachable"),
    ],
)
def test_the_server_stays_up_and_says_what_to_do(environ, advice):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with RawServer(**environ, SLACK_MCP_API_URL=f"http://127.0.0.1:{closed.getsockname()[1]}/api/") as server:
            assert advice in server.initialize().call("read", channel="#eng")
            assert advice in server.call("doctor")
            assert len(server.request("tools/list")["result"]["tools"]) == 15


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM])
def test_it_ends_promptly_but_lets_a_write_finish(network, ending):
    with RawServer(SLACK_MCP_MODE="write") as server:
        server.initialize().call("whoami")
        network.fail("chat.postMessage", "429", retry_after=1)
        server.send("tools/call", {"name": "slack_send", "arguments": HELLO})
        eventually(lambda: network.throttled)
        server.process.send_signal(ending) if ending else server.process.stdin.close()
        assert server.process.wait(30) == 0
    assert len(posted(network)) == 1


def test_a_kill_in_mid_write_leaves_the_next_server_in_doubt(network):
    network.fail("chat.postMessage", "hang", applied=True)
    with RawServer(SLACK_MCP_MODE="write") as server:
        server.initialize().send("tools/call", {"name": "slack_send", "arguments": HELLO})
        eventually(lambda: posted(network))
    with RawServer(SLACK_MCP_MODE="write") as server:
        assert "may have gone through" in server.initialize().call("send", **HELLO)
    assert len(posted(network)) == 1


def test_several_servers_share_one_cache(network):
    with RawServer() as one, RawServer() as two, RawServer() as three:
        for server in [server.initialize() for server in (one, two, three)]:
            server.send("tools/call", {"name": "slack_whoami"})
        assert all("matches 3 people" in server.call("read", channel="@alex") for server in (one, two, three))
    assert [call.method for call in network.slack.calls].count("users.list") == 1


def test_a_running_server_follows_login_and_logout(network, monkeypatch):
    monkeypatch.delenv("SLACK_USER_TOKEN")
    with RawServer() as server:
        assert "not signed in" in server.initialize().call("whoami")
        for user, handle in (("U0SAM", "@sam"), ("U0MAYA", "@maya")):
            subprocess.run([*COMMAND, "logout"], check=True)
            subprocess.run([*COMMAND, "login"], input=network.slack.add_token(user), text=True, check=True)
            assert handle in server.call("whoami")
        subprocess.run([*COMMAND, "logout"], check=True)
        assert "not signed in" in server.call("whoami")


def test_the_tool_list_waits_for_no_store_and_no_slack_client():
    loads = "import sys, agy_slack.server.stdio, agy_slack.tools.catalog as c; [each.load() for each in c.served(())]"
    listed = subprocess.check_output([sys.executable, "-c", f"{loads}; print(*sys.modules)"], text=True).split()
    assert "agy_slack.tools.writing.send" in listed
    assert not {"sqlite3", "slack_sdk", "keyring", "agy_slack.markup", "agy_slack.workspace.sources"} & set(listed)

"""Claude Code, Codex, Copilot CLI and the Antigravity SDK, through what `install` wrote."""

import json
import subprocess
import threading

import pytest

from tests.clients.programs import BIN, MORNING, TOOLS, gemini_model, http_server, installed, tool_call
from tests.install.support import PATIENCE, ROOT

pytestmark = pytest.mark.clients
both_transports = pytest.mark.parametrize("transport", ["stdio", "http"])

QUIET_CODEX = """check_for_update_on_startup = false  # Mine.

[analytics]
enabled = false

[features]
plugins = false
apps = false
"""


@both_transports
def test_claude_code_connects(user, loopback, transport):
    with installed(user, "claude", transport, loopback):
        listed = user.shell(BIN / "claude", "mcp", "list", env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})
    assert [line for line in listed.splitlines() if line.startswith("agy-slack:") and line.endswith(" Connected")], (
        listed
    )
    user.run("uninstall")
    assert user.servers(".claude.json") == {}


@both_transports
def test_codex_calls_a_tool(user, loopback, transport):
    user.write(".codex/config.toml", QUIET_CODEX)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with (
        installed(user, "codex", transport, loopback) as said,
        user.start(BIN / "codex", "app-server", **pipes) as codex,
    ):
        watchdog = threading.Timer(PATIENCE, codex.terminate)
        watchdog.start()

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=codex.stdin, flush=True)
            answer = next(message for message in map(json.loads, codex.stdout) if message.get("id") == method)
            assert "result" in answer, answer
            return answer["result"]

        try:
            ask("initialize", clientInfo={"name": "test", "version": "1"})
            print(json.dumps({"method": "initialized"}), file=codex.stdin, flush=True)
            (server,) = ask("mcpServerStatus/list")["data"]
            call = {"server": "agy-slack", "tool": "slack_read", "arguments": {"channel": "#eng"}}
            result = ask("mcpServer/tool/call", threadId=ask("thread/start")["thread"]["id"], **call)
        finally:
            watchdog.cancel()
            codex.terminate()
    assert len(server["tools"]) == 15
    assert said in result["content"][0]["text"]


@both_transports
def test_copilot_calls_a_tool(user, loopback, transport):
    results = []

    def model(handler, body):
        results.extend(message["content"] for message in json.loads(body)["messages"] if message["role"] == "tool")
        function = {"name": "agy-slack-slack_read", "arguments": '{"channel": "#eng", "limit": 3}'}
        calls = [{"index": 0, "id": "1", "type": "function", "function": function}]
        delta, reason = ({"content": "Done"}, "stop") if results else ({"tool_calls": calls}, "tool_calls")
        choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
        chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "test", "choices": [choice]}
        return "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()

    with installed(user, "copilot", transport, loopback) as said, http_server(model) as url:
        quiet = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        env = quiet | {"COPILOT_PROVIDER_BASE_URL": url, "COPILOT_MODEL": "test"}
        user.shell(BIN / "copilot", "-p", "hi", "--allow-all-tools", env=env)
    assert said in results[0]


def run_example_agent(user, arguments):
    with gemini_model(tool_call("mcp_agy-slack_slack_read", arguments)) as (env, requests):
        output = user.shell(TOOLS / "antigravity/bin/python", ROOT / "examples/antigravity_agent.py", "hi", env=env)
    assert output.strip().endswith("Done")
    assert not any("mcp_agy-slack_slack_send" in request for request in requests)
    return "".join(requests)


@both_transports
def test_the_antigravity_sdk_reads_through_the_entry(user, loopback, transport):
    with installed(user, "antigravity", transport, loopback) as said:
        assert said in run_example_agent(user, {"channel": "#eng", "limit": 3})


def test_the_antigravity_sdk_reads_the_demos_morning(user):
    user.run("install", "--client", "antigravity", "--demo")
    assert "Compass" in run_example_agent(user, MORNING)

"""`--json`, held against the published schema."""

import json
import os
import subprocess
from datetime import datetime
from pathlib import Path

import click
import pytest
from jsonschema import Draft202012Validator

from agy_slack.cli.main import cli
from tests.support.loopback import COMMAND
from tests.support.terminal import piped


def closed(schema):
    """The published schema lets later releases add keys. Today's output must have none that it does not list."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return inner | {"additionalProperties": False} if "properties" in schema else inner


SCHEMA = Draft202012Validator(closed(json.loads((Path(__file__).parents[2] / "docs/schema.json").read_bytes())))


def printed(*arguments, code=0, **options):
    returned, out, _ = piped(*arguments, "--json", **options)
    output = json.loads(out)
    SCHEMA.validate(output)
    assert returned == code, out
    return output


READS = {
    "whoami": "account",
    "channels": "conversations",
    "users": "people",
    "users @maya": "people",
    "read eng --since today": "parents",
    "read @maya": "messages",
    "search shipped": "messages",
    "search what did we decide": "loosened_to",
    "search postgres --overview": "overview",
    "read eng,ops --since today": "messages",
    "read eng --since 7d --limit 2": "total",
    "read inc-routing-latency --overview": "overview",
    "read eng --wait 1": "wait_cursor",
    "users maya --overview": "overview",
    "unreads": "messages",
    "unreads eng --since last": "messages",
    "pins eng": "messages",
    "later": "later",
    "log": "total",
    "undo": "total",
    "api --query bookmark": "methods",
}
WRITES = [
    "send eng hi",
    "send @ruth hi",
    "send eng hi --at 2h",
    "edit MINE new",
    "delete MINE",
    "react MINE tada",
    "pins MINE --action add",
    "upload eng --filename a.txt --content hi",
    "create-channel new --invite @maya --topic hi",
    "status away --until 1h",
    "status --mark-read eng",
    "manage-channel design join",
    "canvas append --channel launch --text x",
    """batch {"tool":"status","dnd":"1h"}""",
]
SETUP = {
    "login": "checks",
    "install --client gemini": "files",
    "doctor": "checks",
    "unlock": "checks",
    "bundle": "saved",
    "uninstall --client gemini": "files",
    "logout": "checks",
    "demo": "scenes",
    "demo --reset": "checks",
}


def test_every_command_that_has_a_result_is_covered():
    covered = {line.split()[0] for line in (*READS, *WRITES, *SETUP)}
    assert set(cli.list_commands(click.Context(cli))) - covered == {"serve", "completion", "watch"}


@pytest.mark.parametrize(("line", "key"), READS.items())
def test_a_read(line, key):
    assert printed(*line.split(), "--demo")[key]


@pytest.mark.parametrize("line", WRITES)
def test_a_preview_and_a_receipt(network, line):
    mine = f"https://northstar.slack.com/archives/C0ENG/p{network.slack.post('C0ENG', 'U0SAM', 'old').replace('.', '')}"
    arguments = line.replace("MINE", mine).split()
    preview = printed(*arguments, code=3)
    assert (preview["status"], network.slack.writes) == ("previewed", [])
    receipt = printed(*arguments, SLACK_MCP_MODE="write")
    assert receipt["status"] == "done"
    assert [step["kind"] for step in receipt["steps"]] == [step["kind"] for step in preview["steps"]]
    assert {step["outcome"] for step in receipt["steps"]} == {"done"}


def test_setting_up(network, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    token = os.environ["SLACK_USER_TOKEN"].encode()
    monkeypatch.delenv("SLACK_USER_TOKEN")
    for line, key in SETUP.items():
        assert printed(*line.split(), stdin=token)[key]


def test_completion():
    assert printed("completion", "zsh")["script"].strip() == piped("completion", "zsh")[1].strip()


def test_serving_gives_its_address():
    with subprocess.Popen(
        [*COMMAND, "serve", "--http", "--port", "0", "--demo", "--json"], stdout=subprocess.PIPE
    ) as server:
        output = json.loads(server.stdout.readline())
        server.terminate()
    SCHEMA.validate(output)
    assert output["url"].startswith("http://127.0.0.1:")


def test_files_and_scheduled_messages(monkeypatch):
    monkeypatch.setenv("SLACK_MCP_MODE", "write")
    messages = printed("read", "inc-routing-latency", "--all", "--demo")["messages"]
    files = [file for message in messages for file in message["files"]]
    contents = [printed("read", "--file", file["id"], "--demo")["file"] for file in files]
    assert any(content["text"] for content in contents)
    assert any(content["image"] for content in contents)
    [step] = printed("send", "eng", "**later**", "--at", "2h", "--demo")["steps"]
    [scheduled] = printed("read", "--scheduled", "--demo")["scheduled"]
    assert (scheduled["id"], scheduled["text"]) == (step["id"], "**later**")


def test_a_message_is_whole_and_its_text_goes_back_unchanged(network, monkeypatch):
    monkeypatch.setenv("SLACK_MCP_MODE", "write")
    text = "**Plan** for @maya\n> 2*3*4\n- [docs](https://example.com/a_b)\n```\n  code\n```"
    [step] = printed("send", "eng", text)["steps"]
    message = printed("read", "eng")["messages"][-1]
    assert [message[key] for key in ("text", "ref", "ts", "link")] == [text, step["ref"], step["ts"], step["link"]]
    assert datetime.fromisoformat(message["time"]).timestamp() == pytest.approx(float(message["ts"]), abs=1)
    printed("edit", message["ref"], message["text"].replace("Plan", "Plot"))
    first, second = (call.params["blocks"] for call in network.slack.writes)
    assert json.loads(second)[0]["elements"] == json.loads(first.replace("Plan", "Plot"))[0]["elements"]


@pytest.mark.parametrize(
    ("line", "fault", "code", "error"),
    [
        ("read #nowhere", None, 2, "not_found"),
        ("send @alex hi", None, 2, "ambiguous"),
        ("read eng --nonsense", None, 2, "bad_input"),
        ("raed", None, 2, "bad_input"),
        ("send eng @here", None, 3, "refused"),
        ("whoami", ("auth.test", "token_revoked"), 4, "not_signed_in"),
        ("search a", ("search.messages", "500"), 5, "unavailable"),
        ("send eng hi", ("chat.postMessage", "restricted_action"), 1, "restricted_action"),
        ("send eng hi", ("chat.postMessage", "drop"), 6, "outcome_unknown"),
    ],
)
def test_an_error_keeps_its_exit_code(network, line, fault, code, error):
    if fault:
        network.fail(*fault, times=None)
    output = printed(*line.split(), code=code, SLACK_MCP_MODE="write")
    assert (output["error"]["code"], output["complete"]) == (error, False)
    assert ("candidates" in output["error"]) == (error == "ambiguous")


def test_one_dropped_connection_among_several_steps_is_exit_6(network):
    network.fail("conversations.mark", "drop", skip=1)
    output = printed("status", "--mark-read", "eng,ops", code=6, SLACK_MCP_MODE="write")
    assert output["status"] == "unknown"
    assert sorted(step["outcome"] for step in output["steps"]) == ["done", "unknown"]

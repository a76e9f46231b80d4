"""`install` and `uninstall`, run as a person would run them."""

import json
import socket
import tomllib

import pytest

from agy_slack.install.clients import CLIENTS
from tests.install.support import PROGRAM

GEMINI = ".gemini/settings.json"
PROFILE = ".config/agy-slack/default.toml"
TOKEN_FILE = ".config/agy-slack/secrets/default.token.json"
EVERY_CLIENT = [word for name in CLIENTS for word in ("--client", name)]


def saved(user, name=PROFILE):
    return tomllib.loads((user.home / name).read_text("utf-8"))


def test_every_client_is_written_proved_and_restored(user):
    report = json.loads(user.run("install", *EVERY_CLIENT, "--demo", "--json"))
    assert [file["client"] for file in report["files"] if file["changed"]] == list(CLIENTS)
    assert sum("starts with 15 tools" in check["detail"] for check in report["checks"]) == len(CLIENTS)
    assert len(report["next_steps"]) == len(CLIENTS)
    entry = user.servers(GEMINI)["agy-slack-demo"]
    assert (entry["command"], entry["args"]) == (str(PROGRAM), ["serve", "--demo"])
    assert not (user.home / PROFILE).exists()

    again = json.loads(user.run("install", "--client", "all", "--demo", "--json"))
    assert [file["changed"] for file in again["files"]] == [False] * len(CLIENTS)
    user.run("uninstall")
    assert [name for name in user.files_holding("") if not name.startswith(".config/agy-slack/")] == []


def test_a_token_given_once_reaches_a_bare_server_and_nothing_else(user, loopback):
    user.run("install", "--client", "gemini", "--demo")
    output = user.run("install", *EVERY_CLIENT, env=loopback.shell_with())
    assert "@sam" in output.partition("starts with 15 tools")[2]
    assert loopback.token not in output
    assert user.files_holding(loopback.token) == [TOKEN_FILE]
    assert list(user.servers(GEMINI)) == ["agy-slack"]


def test_without_a_token_it_installs_and_names_the_next_step(user):
    assert "run `agy-slack login`" in user.run("install", "--client", "gemini").partition("Next:")[2]
    assert "agy-slack" in user.servers(GEMINI)


def test_an_unreachable_slack_is_a_warning(user, loopback):
    loopback.network.fail("*", "500", times=None)
    assert "warn  token: SLACK_USER_TOKEN is unchecked" in user.run(
        "install", "--client", "gemini", env=loopback.shell_with()
    )
    assert user.files_holding(loopback.token) == [TOKEN_FILE]


def test_a_revoked_token_is_not_stored(user, loopback):
    loopback.fake.revoke(loopback.token)
    assert "token_revoked" in user.run("install", "--client", "gemini", env=loopback.shell_with(), code=1)
    assert user.files_holding(loopback.token) == []


def test_another_identity_is_never_silently_replaced(user, loopback):
    user.run("login", stdin=loopback.token, env=loopback.root)
    mayas, sams_newer = loopback.fake.add_token("U0MAYA"), loopback.fake.add_token("U0SAM")
    assert "Kept the stored token of @sam" in user.run("install", "--client", "gemini", env=loopback.shell_with(mayas))
    assert user.files_holding(mayas) == []
    user.run("install", "--client", "gemini", env=loopback.shell_with(sams_newer))
    assert user.files_holding(sams_newer) == [TOKEN_FILE]


def test_two_workspaces_side_by_side(user, loopback):
    mayas = loopback.fake.add_token("U0MAYA")
    user.run("install", "--client", "gemini", "--profile", "work", "--mode", "readonly", env=loopback.shell_with())
    output = user.run("install", "--client", "gemini", "--profile", "client", env=loopback.shell_with(mayas))
    assert "@maya" in output.partition("starts with")[2]
    assert user.servers(GEMINI)["agy-slack-work"]["args"] == ["serve", "--profile", "work"]
    assert "readonly" in user.run("whoami", "--profile", "work")
    assert "readonly" not in user.run("whoami", "--profile", "client")
    user.run("uninstall", "--profile", "work")
    assert list(user.servers(GEMINI)) == ["agy-slack-client"]


def test_saved_rules_keep_their_ids_so_a_rename_lifts_nothing(user, loopback):
    output = user.run(
        "install", "--client", "gemini", "--deny", "#ops,@maya", "--deny", "#nope", env=loopback.shell_with()
    )
    assert "#nope is saved by name alone" in output
    assert saved(user)["deny"] == [{"name": "#ops", "id": "C0OPS"}, {"name": "@maya", "id": "U0MAYA"}, "#nope"]
    loopback.fake.rename("C0OPS", "operations")
    assert "deny list" in user.run("read", "#operations", code=None)


def test_a_dry_run_shows_a_diff_and_changes_nothing(user, loopback):
    before = '{\n  "mcpServers": {\n    "x": {\n      "env": {"KEY": "their-secret"}\n    }\n  }\n}\n'
    path = user.write(GEMINI, before)
    output = user.run("install", "--client", "gemini", "--mode", "readonly", "--dry-run", env=loopback.shell_with())
    assert '+    "agy-slack": {' in output and '+mode = "readonly"' in output
    assert "their-secret" not in output
    assert (user.files_holding(""), path.read_text(), loopback.fake.calls) == ([GEMINI], before, [])


def test_a_broken_file_stops_only_its_own_client(user):
    path = user.write(GEMINI, '{"mcpServers": {')
    assert "line 1, column 17" in user.run("install", "--client", "gemini,cursor", "--demo", code=1)
    assert path.read_text() == '{"mcpServers": {'
    assert "agy-slack-demo" in user.servers(".cursor/mcp.json")


def test_a_file_that_its_own_client_rejects_is_pointed_out(user):
    user.write(GEMINI, '\ufeff{"a": 1,}')
    assert "warn  Gemini CLI" in (output := user.run("install", "--client", "gemini", "--demo"))
    assert "trailing commas and a byte order mark" in output


def test_a_project_config_and_demo_settings(user):
    (user.home / "project").mkdir()
    user.run("install", "--client", "claude,copilot", "--workspace", "project", "--demo", "--mode", "readonly")
    entry = user.servers("project/.mcp.json")["agy-slack-demo"]
    assert (entry["type"], entry["tools"], entry["env"]) == ("stdio", ["*"], {"SLACK_MCP_MODE": "readonly"})
    user.run("uninstall", "--workspace", "project")
    assert not (user.home / "project/.mcp.json").exists()


def test_http_is_proved_even_before_the_server_runs(user, loopback):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/mcp"
    output = user.run("install", "--client", "gemini", "--http", url, env=loopback.shell_with())
    entry = user.servers(GEMINI)["agy-slack"]
    key = entry["headers"]["Authorization"].removeprefix("Bearer ")
    assert entry["httpUrl"] == url and (user.home / GEMINI).stat().st_mode & 0o777 == 0o600
    assert "answers with 15 tools" in output and f"`agy-slack serve --http --port {port}`" in output
    assert key not in output + user.run("uninstall", "--dry-run")
    assert "Nothing is listening" in user.run("doctor", code=1)


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        ((), {}, "--client"),
        (("--client", "all"), {}, "Found no client"),
        (("--client", "emacs"), {}, "Choose from antigravity"),
        (("--client", "gemini", "--mode", "loud"), {}, "Use readonly, confirm or write"),
        (("--client", "gemini", "--upload-dir", "missing"), {}, "is not a folder"),
        (("--client", "gemini", "--demo", "--profile", "a"), {}, "not both"),
        (("--client", "gemini", "--http", "--workspace", "."), {}, "may be shared or committed"),
        (("--client", "claude-desktop", "--http"), {}, "Leave out --http"),
        (("--client", "gemini", "--mode", "write"), {"SLACK_USER_TOKEN": "xoxc-1"}, "browser token"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(user, words, env, message):
    assert message in user.run("install", *words, env=env, code=None)
    assert user.files_holding("") == []


def test_at_a_terminal_it_offers_clients_and_signs_in(user, loopback):
    (user.home / ".cursor").mkdir()
    shown = user.at_terminal("install", answers={"Install into": "", "Token": loopback.token}, env=loopback.root)
    assert "Found on this machine: cursor." in shown
    assert "Signed in as @sam" in shown and "starts with 15 tools" in shown
    assert loopback.token not in shown


def test_install_does_not_import_the_mcp_sdk(user):
    imported = user.run("install", "--client", "gemini", "--demo", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "agy_slack.install.probe" in imported
    assert not [line for line in imported.splitlines() if line.endswith(" mcp")]

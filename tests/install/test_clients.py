"""Each client's file and entry, as its documentation gives them."""

from pathlib import Path

import pytest

from agy_slack.install.clients import CLIENTS, Machine
from agy_slack.install.entry import Http, Stdio, entry_for
from agy_slack.install.targets import found_clients

EVERYWHERE = {
    "antigravity": ".gemini/config/mcp_config.json",
    "gemini": ".gemini/settings.json",
    "claude": ".claude.json",
    "cursor": ".cursor/mcp.json",
    "codex": ".codex/config.toml",
    "copilot": ".copilot/mcp-config.json",
}


def user_files(home, platform="linux", **environ):
    machine = Machine(platform, home, environ)
    return {name: client.user_file(machine).relative_to(home).as_posix() for name, client in CLIENTS.items()}


@pytest.mark.parametrize(
    ("platform", "app_data", "dot_config"),
    [
        ("linux", ".config", ".config"),
        ("darwin", "Library/Application Support", ".config"),
        ("win32", "AppData/Roaming", "AppData/Roaming"),
    ],
)
def test_user_files(tmp_path, platform, app_data, dot_config):
    assert user_files(tmp_path, platform) == EVERYWHERE | {
        "vscode": f"{app_data}/Code/User/mcp.json",
        "claude-desktop": f"{app_data}/Claude/claude_desktop_config.json",
        "windsurf": f"{dot_config}/devin/mcp_config.json",
    }


@pytest.mark.parametrize(
    ("variable", "client", "expected"),
    [
        ("GEMINI_CLI_HOME", "gemini", "moved/.gemini/settings.json"),
        ("GEMINI_CLI_HOME", "antigravity", EVERYWHERE["antigravity"]),
        ("CLAUDE_CONFIG_DIR", "claude", "moved/.claude.json"),
        ("CODEX_HOME", "codex", "moved/config.toml"),
        ("COPILOT_HOME", "copilot", "moved/mcp-config.json"),
        ("XDG_CONFIG_HOME", "vscode", "moved/Code/User/mcp.json"),
    ],
)
def test_variables_that_move_a_file(tmp_path, variable, client, expected):
    assert user_files(tmp_path, **{variable: str(tmp_path / "moved")})[client] == expected


def test_the_file_goes_where_the_client_looks_today(tmp_path):
    packaged = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude"
    for folder in (".gemini/antigravity", ".gemini/config", packaged, ".codeium/windsurf"):
        (tmp_path / folder).mkdir(parents=True)
    files = user_files(tmp_path, "win32")
    assert files["antigravity"] == ".gemini/config/mcp_config.json"
    assert files["claude-desktop"] == f"{packaged}/claude_desktop_config.json"
    assert files["windsurf"] == ".codeium/windsurf/mcp_config.json"
    (tmp_path / "AppData/Roaming/devin").mkdir(parents=True)
    assert user_files(tmp_path, "win32")["windsurf"] == "AppData/Roaming/devin/mcp_config.json"


def test_clients_are_found_by_folder_or_program(tmp_path):
    home = tmp_path / "someone"
    (home / ".gemini" / "config").mkdir(parents=True)
    Path(tmp_path, "codex").touch(0o755)
    assert found_clients(Machine("linux", home, {"PATH": str(tmp_path)})) == ["antigravity", "codex"]


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ("antigravity", {"serverUrl": "u", "headers": {"H": "v"}}),
        ("gemini", {"httpUrl": "u", "headers": {"H": "v"}, "timeout": 60000}),
        ("vscode", {"type": "http", "url": "u", "headers": {"H": "v"}}),
        ("claude", {"type": "http", "url": "u", "headers": {"H": "v"}}),
        ("cursor", {"url": "u", "headers": {"H": "v"}}),
        ("codex", {"url": "u", "http_headers": {"H": "v"}}),
        ("copilot", {"type": "http", "url": "u", "headers": {"H": "v"}, "tools": ["*"]}),
        ("windsurf", {"serverUrl": "u", "headers": {"H": "v"}}),
    ],
)
def test_http_entries_leave_nothing_of_stdio(client, expected):
    stdio = entry_for(CLIENTS[client], Stdio("/a", ("serve",)), {})
    assert entry_for(CLIENTS[client], Http("u", {"H": "v"}), stdio) == expected

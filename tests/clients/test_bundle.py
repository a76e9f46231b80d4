"""The Claude Desktop bundle, checked by Anthropic's `mcpb` and started by its own command."""

import json
from sysconfig import get_python_version

import pytest

from tests.clients.programs import BIN

pytestmark = [pytest.mark.clients, pytest.mark.usefixtures("_with_uv")]
THIS_PLATFORM = "sys_platform == 'linux' and implementation_name == 'cpython' and platform_python_implementation == 'CPython' and python_version == '{}'"


def unpacked(user, *flags, env=None):
    """Returns what asks the bundle's server one thing, as the MCP Inspector."""
    user.run("bundle", "slack.mcpb", *flags)
    folder = user.home / "unpacked"
    user.shell(BIN / "mcpb", "unpack", "slack.mcpb", folder)
    assert "validation passes" in user.shell(BIN / "mcpb", "validate", folder / "manifest.json")

    entry = json.loads((folder / "manifest.json").read_text("utf-8"))["server"]["mcp_config"]
    entry["args"] = [word.replace("${__dirname}", str(folder)) for word in entry["args"]]
    entry["env"] |= user.env | (env or {})
    config = user.write("inspector.json", json.dumps({"mcpServers": {"bundle": entry}}))
    # uv resolves for every platform, and only this one's wheels are here.
    with (folder / "pyproject.toml").open("a", encoding="utf-8") as project:
        project.write(f"\n[tool.uv]\nenvironments = [{json.dumps(THIS_PLATFORM.format(get_python_version()))}]\n")
    user.shell("uv", "sync", "--directory", folder)  # Or the first start may outlast the Inspector's patience.
    inspector = (BIN / "mcp-inspector", "--cli", "--config", config, "--server", "bundle", "--method")
    return lambda *words: user.shell(*inspector, *words)


def test_a_bundle_from_a_checkout_lists_the_tools_and_uses_the_stored_token(user, loopback):
    user.run("install", "--client", "gemini", env=loopback.shell_with())
    ask = unpacked(user, env=loopback.root)
    assert ask("tools/list").count('"name": "slack_') == 15
    assert "@sam" in ask("tools/call", "--tool-name", "slack_whoami")


def test_a_demo_bundle_from_an_installed_copy_needs_that_copy_no_more(user, checkout):
    user.shell("uv", "tool", "install", checkout)
    user.program = [user.home / ".local/bin/agy-slack"]
    ask = unpacked(user, "--demo")
    user.shell("uv", "tool", "uninstall", "agy-slack")
    assert "Compass" in ask("tools/call", "--tool-name", "slack_read", "--tool-arg", "file=F0PLAN")

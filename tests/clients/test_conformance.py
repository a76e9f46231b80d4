"""The MCP project's own checks. The conformance scenarios left out need that suite's fixture tools."""

import json

import pytest

from tests.clients.programs import BIN

pytestmark = pytest.mark.clients

SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]


def test_the_conformance_scenarios_pass(user):
    with user.serving("--demo") as served:
        for scenario in SCENARIOS:
            output = user.shell(BIN / "conformance", "server", "--url", served.url, "--scenario", scenario)
            assert " 0 failed" in output and "Passed: 0/" not in output, output


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_finds_no_fault_in_the_schemas(user, era):
    user.run("install", "--client", "cursor", "--demo")
    user.env["MCP_INSPECTOR_SECRET_STORE"] = "memory"
    entry = ("--config", user.home / ".cursor/mcp.json", "--server", "agy-slack-demo", "--protocol-era", era)
    output = user.shell(
        BIN / "mcp-inspector", "--cli", *entry, "--method", "tools/list", "--strict", "--format", "json"
    )
    report = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    assert "warning" not in output.lower()
    assert list(report) == ["result"]
    assert len(report["result"]["tools"]) == 15

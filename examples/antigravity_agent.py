"""An Antigravity SDK agent that can read your Slack, and do nothing else.

    pip install google-antigravity
    agy-slack install --client antigravity --demo
    GEMINI_API_KEY=... python examples/antigravity_agent.py "Catch me up on #eng from this morning"

The SDK does not load Antigravity's config, so this reads the entry that `install` wrote there.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from google.antigravity import Agent, CapabilitiesConfig, GeminiAPIEndpoint, LocalAgentConfig, ModelTarget
from google.antigravity.hooks import policy
from google.antigravity.types import McpStdioServer, McpStreamableHttpServer

CONFIG = Path.home() / ".gemini" / "config" / "mcp_config.json"
READING_TOOLS = ["slack_read", "slack_search", "slack_unreads", "slack_channels", "slack_users", "slack_whoami"]


def slack_server() -> McpStdioServer | McpStreamableHttpServer:
    servers = json.loads(CONFIG.read_text(encoding="utf-8-sig"))["mcpServers"] if CONFIG.exists() else {}
    entry = servers.get("agy-slack") or servers.get("agy-slack-demo")
    if not entry:
        sys.exit("Run `agy-slack install --client antigravity` first.")
    common = {"name": "agy-slack", "enabled_tools": READING_TOOLS, "force_all_tools_eager": True}
    if "serverUrl" in entry:
        return McpStreamableHttpServer(url=entry["serverUrl"], headers=entry.get("headers"), **common)
    return McpStdioServer(command=entry["command"], args=entry["args"], env=entry.get("env"), **common)


async def ask(question: str) -> str:
    server = slack_server()
    endpoint = GeminiAPIEndpoint(base_url=os.environ.get("GOOGLE_GEMINI_BASE_URL"))
    config = LocalAgentConfig(
        model=ModelTarget(name=os.environ.get("GEMINI_MODEL", "gemini-flash-latest"), endpoint=endpoint),
        mcp_servers=[server],
        capabilities=CapabilitiesConfig(enabled_tools=[]),
        policies=[policy.deny_all(), *policy.allow(server, READING_TOOLS)],
    )
    async with Agent(config) as agent:
        return await (await agent.chat(question)).text()


if __name__ == "__main__":
    print(asyncio.run(ask(" ".join(sys.argv[1:]) or "What is waiting on me in Slack?")))

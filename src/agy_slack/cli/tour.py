"""The demo's script: a real MCP client that asks the real server about Northstar."""

import json
import re
import sys

from mcp import Client, StdioServerParameters
from mcp_types import TextContent
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from agy_slack.cli.display import for_people
from agy_slack.errors import Problem

_REPLY = "Approved, thanks @{asker}. Please announce it in #general first."


class Tour:
    def __init__(self, console: Console, *, pause: bool) -> None:
        self._console, self._pause = console, pause

    async def run(self) -> None:
        self._say("agy-slack", "bold")
        self._say("You are Sam at Northstar, a fictional company. No token and no network are used.", "dim")
        self._say("Each → is a call that an AI client would make, and below it is the server's answer.", "dim")
        server = StdioServerParameters(command=sys.executable, args=["-m", "agy_slack", "serve", "--demo"])
        async with Client(server) as self._client:
            self._scene("Catch me up on #eng from this morning.")
            await self._call("slack_read", channel="#eng", since="this morning")

            self._scene("What did Maya ship today?")
            await self._call("slack_search", query="shipped from:@maya", since="today")

            self._scene("What is waiting on me?")
            waiting = await self._call("slack_unreads", only="needs_reply")

            if not (request := re.search(r"@(\S+) (?:\(.*?\) )?(\d+\.\d{6}).*can you approve", waiting)):
                raise Problem("The tour found no request to answer.", "Reinstall agy-slack.")
            self._scene("Tell Alex that switching off v1 is approved.")
            reply = {"channel": "#eng", "thread": request[2], "text": _REPLY.format(asker=request[1])}
            await self._call("slack_send", **reply)

            self._scene("Yes, send it.")
            await self._call("slack_send", **reply, confirm=True)
            await self._call("slack_read", channel="#eng", message=request[2], since="today")
        self._say("\nTry it in your AI client:  agy-slack install --demo", "bold")
        self._say("Or at this prompt:         agy-slack unreads --demo", "bold")
        self._say("Then with your own Slack:  agy-slack install", "bold")

    def _say(self, words: str, style: str) -> None:
        self._console.print(Text(words, style))

    def _scene(self, question: str) -> None:
        if self._pause:
            self._console.input(Text("\nPress Enter to go on ", "dim"))
        self._say(f"\nYou: {question}", "bold green")

    async def _call(self, tool: str, **arguments: object) -> str:
        said = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
        self._say(f"→ {tool}({said})", "yellow")
        result = await self._client.call_tool(tool, arguments)
        text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
        if result.is_error:
            raise Problem(f"The tour's call to {tool} failed.", text)
        width = self._console.width - 2
        styled = Text.from_ansi(for_people(text, width=width, colour=True, commands=False))
        self._console.print(Padding(styled, (0, 0, 0, 2), expand=False))
        return text

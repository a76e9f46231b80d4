"""The three ways to call a tool. They speak bare JSON-RPC, so that no client library's time is counted."""

import asyncio
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

import aiohttp

from agy_slack.cli.hints import flag_for
from agy_slack.tools.catalog import entries
from agy_slack.wire import Json
from benchmarks.stamps import stamps_in

_PROTOCOL = "2025-06-18"
_HTTP_KEY = "a-key-for-the-benchmark"


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    environment: Mapping[str, str]
    home: Path

    @asynccontextmanager
    async def process(
        self, *arguments: str, stdin: int = DEVNULL, stderr: int = DEVNULL, **environment: str
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        process = await asyncio.create_subprocess_exec(
            *self.command,
            *arguments,
            env={"HOME": str(self.home), "DO_NOT_TRACK": "1", **self.environment, **environment},
            cwd=self.home,
            stdin=stdin,
            stdout=PIPE,
            stderr=stderr,
            limit=1 << 26,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()


@dataclass(frozen=True)
class Answer:
    text: str
    seconds: float
    failed: bool
    stamps: list[str]
    """The ts of each message that it shows."""


class Client(ABC):
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._started = time.perf_counter()
        self._peak_mb = 0.0
        self.pid = 0

    @abstractmethod
    async def _call(self, tool: str, arguments: Json) -> tuple[str, bool]:
        """The text, and whether it is an error."""

    async def call(self, tool: str, **arguments: object) -> Answer:
        asked = time.perf_counter()
        text, failed = await self._call(tool, arguments)
        return Answer(text, time.perf_counter() - asked, failed, stamps_in(text, self._launch.home))

    def age(self) -> float:
        return time.perf_counter() - self._started

    def peak_mb(self) -> float:
        """The kernel's high-water mark of resident memory. Once the process has ended, the last one read."""
        with suppress(OSError):
            if peak := re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_bytes()):
                self._peak_mb = int(peak[1]) / 1024
        return self._peak_mb


Way = Callable[[Launch], AbstractAsyncContextManager[Client]]


class McpClient(Client):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._ids = count(1)
        self.instructions = ""

    @abstractmethod
    async def _exchange(self, message: Json) -> Json:
        """The response. A notification's is empty."""

    async def request(self, method: str, **params: object) -> Json:
        return await self._exchange({"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params})

    async def initialize(self) -> None:
        about = {"name": "benchmark", "version": "1"}
        response = await self.request("initialize", protocolVersion=_PROTOCOL, capabilities={}, clientInfo=about)
        self.instructions = response["result"].get("instructions", "")
        await self._exchange({"jsonrpc": "2.0", "method": "notifications/initialized"})

    async def tools(self) -> list[Json]:
        return (await self.request("tools/list"))["result"]["tools"]

    async def _call(self, tool: str, arguments: Json) -> tuple[str, bool]:
        response = await self.request("tools/call", name=tool, arguments=arguments)
        if "error" in response:
            return response["error"]["message"], True
        result = response["result"]
        return "\n".join(block.get("text", "") for block in result["content"]), bool(result.get("isError"))


class _Stdio(McpClient):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._responses: dict[int, Json] = {}
        self._reading = asyncio.Lock()
        self.process: asyncio.subprocess.Process

    async def _exchange(self, message: Json) -> Json:
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        if "id" not in message:
            return {}
        async with self._reading:
            while message["id"] not in self._responses:
                if not (line := await self.process.stdout.readline()):
                    raise ConnectionError(f"The server ended with code {await self.process.wait()}.")
                response = json.loads(line)
                self._responses[response.get("id")] = response
        return self._responses.pop(message["id"])


@asynccontextmanager
async def stdio(launch: Launch, arguments: Sequence[str] = ("serve",)) -> AsyncIterator[McpClient]:
    client = _Stdio(launch)
    async with launch.process(*arguments, stdin=PIPE) as client.process:
        client.pid = client.process.pid
        await client.initialize()
        yield client


class _Http(McpClient):
    def __init__(self, launch: Launch, session: aiohttp.ClientSession) -> None:
        super().__init__(launch)
        self._session = session
        self.url = ""

    async def _exchange(self, message: Json) -> Json:
        async with self._session.post(self.url, json=message, raise_for_status=True) as response:
            self._session.headers["Mcp-Session-Id"] = response.headers["Mcp-Session-Id"]
            events = re.findall(r"^data: (\{.*)", await response.text(), re.MULTILINE)
        return json.loads(events[-1]) if events else {}


@asynccontextmanager
async def http(launch: Launch) -> AsyncIterator[McpClient]:
    headers = {
        "Authorization": f"Bearer {_HTTP_KEY}",
        "Accept": "application/json, text/event-stream",
        "Mcp-Protocol-Version": _PROTOCOL,
    }
    async with aiohttp.ClientSession(headers=headers) as session:
        client = _Http(launch, session)
        async with launch.process("serve", "--http", "--port=0", stderr=PIPE, SLACK_MCP_HTTP_KEY=_HTTP_KEY) as process:
            client.pid, client.url = process.pid, (await process.stderr.readline()).decode().split()[-1]
            await client.initialize()
            yield client


class _Terminal(Client):
    async def _call(self, tool: str, arguments: Json) -> tuple[str, bool]:
        flags = [flag_for(name) + ("" if value is True else f"={value}") for name, value in arguments.items()]
        async with self._launch.process(entries()[tool].command, *flags, stderr=STDOUT) as process:
            self.pid, output = process.pid, asyncio.create_task(process.communicate())
            # Sampled, because the figure that `wait` reports starts from this process's own size.
            while not (await asyncio.wait([output], timeout=0.01))[0]:
                self.peak_mb()
            return output.result()[0].decode(), bool(process.returncode)


@asynccontextmanager
async def terminal(launch: Launch) -> AsyncIterator[Client]:
    yield _Terminal(launch)

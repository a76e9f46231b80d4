"""Connects to an entry as a client would, lists its tools and calls `slack_whoami`.

It speaks JSON-RPC itself, since importing the MCP SDK would take longer than the rest of an install.
"""

import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from agy_slack import __version__
from agy_slack.config.values import parse_url
from agy_slack.errors import Problem
from agy_slack.install.entry import DEFAULT_URL, Http, Launch, Stdio
from agy_slack.text import one_line, redact
from agy_slack.wire import Json

PATIENCE = 60
"""Seconds: enough for a first start without bytecode, and then a call that runs to its deadline."""

_PROTOCOL = "2025-11-25"
_ESSENTIAL_VARIABLES = ("HOME", "USERPROFILE", "SYSTEMROOT", "APPDATA", "LOCALAPPDATA", "TEMP")

Exchange = Callable[[Json], Json]
"""Sends a message and returns its answer, which is empty for a notification."""


class NoAnswer(Problem):
    """The entry did not start, or is not an MCP server."""


class NotListening(NoAnswer):
    """Nothing accepts connections at the entry's URL."""


@dataclass(frozen=True)
class Proof:
    tools: int
    whoami: str
    """Empty if the entry does not serve that tool."""
    is_error: bool = False


def probe(launch: Launch) -> Proof:
    with _over_stdio(launch) if isinstance(launch, Stdio) else _over_http(launch) as exchange:
        try:
            return _converse(exchange)
        except ValueError, LookupError, TypeError, AttributeError:
            raise NoAnswer("It answered with something that is not MCP.") from None


@contextmanager
def started(launch: Stdio, stderr: IO[bytes] | int) -> Iterator[subprocess.Popen[bytes]]:
    """Runs with no PATH and none of our variables, as under a desktop app, for at most `PATIENCE`."""
    try:
        process = subprocess.Popen(
            [launch.command, *launch.args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=_bare_environment(launch.env),
            cwd=Path.home().anchor,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise NoAnswer(f"{one_line(launch.command)} does not start: {why}.") from None
    watchdog = threading.Timer(PATIENCE, _kill, [process])
    watchdog.daemon = True
    watchdog.start()
    with process:
        try:
            yield process
        finally:
            watchdog.cancel()
            process.terminate()
            try:
                process.wait(3)
            except subprocess.TimeoutExpired:
                _kill(process)
            assert process.stdin
            with suppress(OSError):  # Left to Popen, unsent input would raise over the failure that matters.
                process.stdin.close()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With its children: behind a wrapper such as uvx, a child would keep the pipe open."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _bare_environment(own: Mapping[str, str]) -> dict[str, str]:
    return {"PATH": "", **{name: os.environ[name] for name in _ESSENTIAL_VARIABLES if name in os.environ}, **own}


def _converse(exchange: Exchange) -> Proof:
    def ask(method: str, params: Json) -> Json:
        answer = exchange({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
        if "error" in answer:
            raise NoAnswer(f"It refused {method}: {one_line(redact(answer['error']['message']))}")
        return dict(answer["result"])

    client = {"name": "agy-slack-probe", "version": __version__}
    ask("initialize", {"protocolVersion": _PROTOCOL, "capabilities": {}, "clientInfo": client})
    exchange({"jsonrpc": "2.0", "method": "notifications/initialized"})
    names = [tool["name"] for tool in ask("tools/list", {})["tools"]]
    if "slack_whoami" not in names:
        return Proof(len(names), "")
    result = ask("tools/call", {"name": "slack_whoami", "arguments": {}})
    return Proof(len(names), redact(result["content"][0]["text"]), bool(result.get("isError")))


@contextmanager
def _over_stdio(launch: Stdio) -> Iterator[Exchange]:
    with tempfile.TemporaryFile() as log, started(launch, log) as process:

        def exchange(message: Json) -> Json:
            assert process.stdin and process.stdout
            with suppress(OSError):  # If it has ended, its log says why.
                process.stdin.write(json.dumps(message).encode() + b"\n")
                process.stdin.flush()
            if "id" not in message:
                return {}
            for answer in map(json.loads, process.stdout):
                if answer.get("id") == message["id"]:
                    return dict(answer)
            log.seek(0)
            last_words = log.read().decode(errors="replace").strip().splitlines()[-1:]
            raise NoAnswer(one_line(redact(" ".join(["It ended or hung without answering.", *last_words])), 400))

        yield exchange


@contextmanager
def _over_http(launch: Http) -> Iterator[Exchange]:
    url = urlsplit(parse_url(launch.url, "The entry's URL", example=DEFAULT_URL))
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **launch.headers}

    def exchange(message: Json) -> Json:
        try:
            with closing(connect(url.netloc, timeout=PATIENCE)) as connection:
                connection.request("POST", url.path, json.dumps(message), headers)
                response = connection.getresponse()
                body = response.read()
        except ConnectionRefusedError:
            raise NotListening(f"Nothing is listening at {launch.url}.") from None
        except (OSError, http.client.HTTPException) as error:
            raise NoAnswer(f"{launch.url} did not answer: {one_line(str(error))}.") from None
        if response.status == 401:
            fix = "Restart `serve --http`, with the same --profile and SLACK_MCP_HTTP_KEY as `install --http` has."
            raise NoAnswer(f"The server at {launch.url} wants another key.", fix)
        if response.status >= 300:
            raise NoAnswer(f"{launch.url} answered with HTTP {response.status}.")
        if session := response.getheader("Mcp-Session-Id"):
            headers.update({"Mcp-Session-Id": session, "MCP-Protocol-Version": _PROTOCOL})
        events = [line.removeprefix(b"data:") for line in body.splitlines() if line.startswith(b"data:")]
        return dict(json.loads(events[-1] if events else body)) if "id" in message else {}

    yield exchange

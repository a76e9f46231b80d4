"""`serve --http`, as a real process on loopback."""

import asyncio
import signal
import socket
from contextlib import asynccontextmanager, suppress

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.install.support import User, loopback, user

__all__ = ["loopback", "user"]

KEY = "0123456789abcdef"
BEARER = {"Authorization": f"Bearer {KEY}"}
WITH_KEY = {"SLACK_MCP_HTTP_KEY": KEY}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with User(tmp_path_factory.mktemp("home")).serving(env=WITH_KEY) as served:
        yield served


def initialize(url, headers):
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    headers = {"Accept": "application/json, text/event-stream"} | headers
    return httpx2.post(url, json=message, headers=headers, timeout=60, trust_env=False).status_code


@asynccontextmanager
async def connect(url, mode):
    async with (
        httpx2.AsyncClient(headers=BEARER, timeout=120, trust_env=False, verify=False) as http,
        mcp.Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (BEARER, 200),
        (BEARER | {"Origin": "http://localhost:6274"}, 200),
        ({}, 401),
        ({"Authorization": f"Bearer {KEY}0"}, 401),
        ({"Authorization": KEY}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        (BEARER | {"Host": "example.invalid"}, 421),
        (BEARER | {"Origin": "http://example.invalid"}, 403),
        (BEARER | {"Origin": "null"}, 403),
    ],
)
def test_key_host_and_origin_are_checked(keyed, headers, status):
    assert initialize(keyed.url, headers) == status


def test_healthz_needs_no_key(keyed):
    assert httpx2.get(keyed.url.replace("/mcp", "/healthz"), timeout=60, trust_env=False).json() == {"status": "ok"}


def test_the_key_is_made_once_and_install_gives_it_to_a_client(user):
    with user.serving("--profile", "work") as served:
        command = served.greeting.partition("Connect a client with: agy-slack ")[2].split()
        assert "answers with 15 tools" in user.run(*command, "--client", "cursor")
        headers = user.servers(".cursor/mcp.json")["agy-slack-work"]["headers"]
        assert headers["Authorization"].removeprefix("Bearer ") not in served.greeting
    with user.serving("--profile", "work") as restarted:
        assert (initialize(restarted.url, headers), initialize(restarted.url, {})) == (200, 401)


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        (("--http", "--host", "0.0.0.0"), {}, "not a loopback address"),
        (("--http",), {"SLACK_MCP_MODE": "loud"}, "not a mode"),
        (("--port", "1"), {}, "need --http"),
    ],
)
def test_a_bad_start_is_explained(user, words, env, message):
    assert message in user.run("serve", *words, env=env, code=None)


def test_a_taken_port_is_explained(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in user.run("serve", "--http", "--demo", "--port", taken.getsockname()[1], code=None)


def test_fifty_clients_at_once_each_get_their_own_answer(user, loopback):
    people = ["maya", "li", "priya", "ruth", "dana"] * 10

    async def ask(url, handle, mode, everyone):
        async with connect(url, mode) as client:
            await everyone.wait()
            return (await client.call_tool("slack_users", {"query": f"@{handle}"})).content[0].text

    async def ask_all(url):
        everyone = asyncio.Barrier(len(people))
        return await asyncio.gather(*(ask(url, p, ("legacy", "auto")[n % 2], everyone) for n, p in enumerate(people)))

    with user.serving(env=loopback.shell_with() | WITH_KEY) as served:
        answers = asyncio.run(ask_all(served.url))
    assert [f"@{handle}" in answer for handle, answer in zip(people, answers, strict=True)] == [True] * 50
    assert [call.method for call in loopback.fake.calls].count("auth.test") == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_a_write_in_flight_finish(user, loopback, stop):
    """An upload takes three requests, and the signal comes during the first."""
    handle = loopback.fake.handle
    arguments = {"channel": "#eng", "filename": "a.txt", "content": "hello"}

    async def upload(url):
        async with connect(url, "legacy") as client:
            await client.call_tool("slack_upload", arguments)

    with user.serving(env=loopback.shell_with() | WITH_KEY | {"SLACK_MCP_MODE": "write"}) as served:

        def interrupt(token, method, params):
            if method == "files.getUploadURLExternal":
                served.process.send_signal(stop)
                loopback.network.latency = 1
            return handle(token, method, params)

        loopback.fake.handle = interrupt
        with suppress(Exception):  # The answer may be cut off.
            asyncio.run(upload(served.url))
        assert served.process.wait(60) == 0
    assert [call.method for call in loopback.fake.writes].count("files.completeUploadExternal") == 1

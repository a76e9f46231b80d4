"""A channel that only the maintainer is in, which is cleaned up afterwards."""

import asyncio
import json
import os
import secrets

import pytest

from agy_slack.config.model import DEFAULT_API_URL, Credential, Settings
from agy_slack.session.session import Session
from agy_slack.session.wiring import choose_backend, network_for
from agy_slack.slack.live import LiveTransport
from tests.support.world import answer

# Read now, since every test's environment is cleared.
PROXIES = {name: value for name, value in os.environ.items() if name.upper().endswith("_PROXY")}


class Scratch:
    def __init__(self, credential, channel):
        self.channel, self.word = channel, f"agyslack{secrets.token_hex(4)}"
        self.transport = LiveTransport(credential.token, credential.api_url, network_for(Settings()))
        writing = Settings(mode="write", network=network_for(Settings()))
        self.session = Session(
            lambda: writing, lambda settings: choose_backend(settings, credential), has_every_tool=True
        )
        self.settle_seconds = float(os.environ.get("AGY_SLACK_LIVE_WAIT", "10"))

    async def raw(self, method, **params):
        while (reply := await self.transport.call(method, params)).status == 429:
            await asyncio.sleep(int(reply.headers["retry-after"]))
        return reply.body

    async def tool(self, name, **arguments):
        result = await answer(self.session, name, {"channel": self.channel, **arguments})
        assert not result.is_error, result.text
        return result.text

    async def post(self, text, block=None):
        blocks = {"blocks": json.dumps([block])} if block else {}
        return (await self.raw("chat.postMessage", channel=self.channel, text=f"{self.word} {text}", **blocks))["ts"]

    async def ours(self):
        """What this test has posted, newest first."""
        history = await self.raw("conversations.history", channel=self.channel, limit="100")
        return [message for message in history["messages"] if self.word in json.dumps(message)]

    async def found(self, query):
        reply = await self.raw("search.messages", query=query, count="100", sort="timestamp")
        return any(self.word in hit["text"] for hit in reply["messages"]["matches"]) if reply["ok"] else reply["error"]

    def report(self, question, answer):
        print(f"\nFINDING {question}: {answer}")

    async def clean_up(self):
        for message in await self.ours():
            await self.raw("chat.delete", channel=self.channel, ts=message["ts"])
            for file in message.get("files", ()):
                await self.raw("files.delete", file=file["id"])
        assert await self.ours() == []


@pytest.fixture
async def scratch(monkeypatch):
    for name, value in PROXIES.items():
        monkeypatch.setenv(name, value)
    root = os.environ.get("AGY_SLACK_LIVE_API_URL", DEFAULT_API_URL)
    made = Scratch(
        Credential(os.environ["AGY_SLACK_LIVE_TOKEN"], root, "the test"), os.environ["AGY_SLACK_LIVE_CHANNEL"]
    )
    try:
        made.me = (await made.raw("auth.test"))["user_id"]
        members = (await made.raw("conversations.members", channel=made.channel))["members"]
        assert members == [made.me], "Use a channel that only you are in: these tests post @here."
        yield made
        await made.clean_up()
    finally:
        await made.session.close()
        await made.transport.close()

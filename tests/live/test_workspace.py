"""Asks a real workspace what its documentation leaves open, and cleans up. See docs/live-test.md."""

import asyncio
import json
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.rich_text import blocks, box, section

pytestmark = [pytest.mark.live, pytest.mark.anyio, pytest.mark.enable_socket]

LINK = "https://slack.com/help"


async def test_search(scratch):
    posted = datetime.fromtimestamp(float(await scratch.post("search")), UTC)
    started = time.monotonic()
    while await scratch.found(scratch.word) is not True:
        assert time.monotonic() - started < 300
        await asyncio.sleep(5)
    scratch.report("search lag in seconds", round(time.monotonic() - started))
    after, here = f"after:{posted - timedelta(days=2):%Y-%m-%d}", f"in:<#{scratch.channel}>"
    scratch.report("a query of only a date finds it", await scratch.found(after))
    scratch.report("-in: leaves it out", await scratch.found(f"{scratch.word} -{here}") is False)
    others = (await scratch.raw("conversations.list", limit="20"))["channels"]
    other = next(f"in:<#{each['id']}>" for each in others if each["id"] != scratch.channel)
    in_either_order = [await scratch.found(f"{scratch.word} {both}") for both in (f"{here} {other}", f"{other} {here}")]
    scratch.report("several in: terms are alternatives", in_either_order == [True, True])
    days = [f"{posted + timedelta(days=shift):%Y-%m-%d}" for shift in (-1, 0, 1)]
    matching = [day for day in days if await scratch.found(f"{scratch.word} on:{day}") is True]
    zone = (await scratch.raw("users.info", user=scratch.me))["user"].get("tz")
    scratch.report(f"a post at {posted:%F %R} UTC, with the profile in {zone}, is on", matching)
    assert await scratch.found(f"{here} {after}") is True, "slack_read finds old threads with this query"


async def test_plain_text_pings_nobody(scratch):
    await scratch.tool("send", text=f"{scratch.word} \\@here `<!here>`")
    is_live = '"broadcast"' in json.dumps((await scratch.ours())[0].get("blocks"))
    scratch.report("plain text in rich text becomes a ping", is_live)
    assert not is_live, "slack_send lets this through without ping_all"


async def test_every_element_that_we_send_reads_back(scratch):
    text = f"{scratch.word} **a** _b_ `c` [d]({LINK}) :tada: :no_such_emoji:\n> e\n3. f\n    - g\n```nosuchlanguage\nh\n```"
    await scratch.tool("send", text=text)
    assert text in (await scratch.tool("read", limit=1)).replace("\n  ", "\n")


async def test_the_size_of_rich_text(scratch):
    sizes = {}
    for size in (4000, 8000, 11_900):
        reply = await scratch.raw(
            "chat.postMessage",
            channel=scratch.channel,
            text=scratch.word,
            blocks=json.dumps(blocks(section("x" * size))),
        )
        sizes[size] = reply.get("error", "ok")
    scratch.report("one block of this many characters", sizes)
    assert sizes[4000] == "ok"


async def test_unfurls(scratch):
    await scratch.tool("edit", message=await scratch.post("plain"), text=f"{scratch.word} {LINK}?edit")
    await scratch.tool("upload", filename="test.txt", content="test", comment=f"{scratch.word} {LINK}?upload")
    await scratch.tool("send", text=f"{scratch.word} {LINK}?send")
    await asyncio.sleep(scratch.settle_seconds)
    unfurled = {
        kind: any(
            message.get("attachments")
            for message in await scratch.ours()
            if f"?{kind}" in json.dumps(message.get("blocks"))
        )
        for kind in ("edit", "upload", "send")
    }
    scratch.report("unfurls", unfurled)
    assert len(await scratch.ours()) == 3
    assert not unfurled["send"]


async def test_editing_hand_typed_text(scratch):
    date = {"type": "date", "timestamp": 1700000000, "format": "{date}", "fallback": "Nov 14"}
    [typed] = blocks(box("quote", "quoted"), section(f"{scratch.word} teh ", date))
    ts = await scratch.post("teh", typed)
    await scratch.tool("edit", message=ts, text=f"> quoted\n{scratch.word} the Nov 14")
    [message] = await scratch.ours()
    scratch.report("an edit with blocks is labelled as edited", "edited" in message)
    assert message["blocks"][0]["elements"] == json.loads(json.dumps(typed["elements"]).replace("teh", "the"))


@pytest.mark.parametrize(("method", "most"), [("conversations.history", 12), ("conversations.info", 200)])
async def test_burst(scratch, method, most):
    """History stops at about five for an app that falls under Real-time Search's limit."""
    answered = 0
    while (
        answered < most and (reply := await scratch.transport.call(method, {"channel": scratch.channel})).status != 429
    ):
        answered += 1
    real_time = "search:read.public" in reply.headers.get("x-oauth-scopes", "")
    scratch.report(f"{method} calls in a burst (of {most}; Real-time Search scopes: {real_time})", answered)
    assert answered >= min(most, 40), "slack_unreads counts on a burst of 40"


async def test_read_markers(scratch):
    parent = await scratch.post("parent")
    reply = await scratch.raw("chat.postMessage", channel=scratch.channel, thread_ts=parent, text="reply")
    thread = await scratch.raw("conversations.replies", channel=scratch.channel, ts=parent)
    await scratch.raw("chat.delete", channel=scratch.channel, ts=reply["ts"])
    scratch.report("a thread's parent carries last_read", "last_read" in thread["messages"][0])
    marked = await scratch.raw("conversations.mark", channel=scratch.channel, ts=f"{int(float(parent)) - 1}.000000")
    scratch.report("conversations.mark with a ts that is no message's", marked.get("error", "ok"))
    assert (await scratch.raw("conversations.mark", channel=scratch.channel, ts=parent))["ok"]


async def test_a_canvas(scratch):
    if "canvases:write" not in (await scratch.transport.call("auth.test", {})).headers.get("x-oauth-scopes", ""):
        pytest.skip("The token lacks the scopes of `login --tools +canvas`.")
    receipt = await scratch.tool("canvas", action="create", title=scratch.word, text="first")
    canvas = re.search(r"/docs/\w+/(\w+)", receipt)[1]
    try:
        file = (await scratch.raw("files.info", file=canvas))["file"]
        scratch.report("files.info names a canvas's channel", scratch.channel in json.dumps(file))
        replacing = {"action": "replace", "canvas": canvas, "text": f"second <@{scratch.me}>"}
        await scratch.tool("canvas", **replacing)
        await scratch.tool("canvas", **replacing, confirm=True)
        content = (await scratch.raw("canvases.getContent", canvas_id=canvas))["content"]
        scratch.report("a mention in a canvas reads back as", content.partition("second")[2].strip())
        assert "second" in content
        assert "first" not in content, "slack_canvas says that replace replaces all of it"
    finally:
        deleted = await scratch.raw("files.delete", file=canvas)
        scratch.report(f"deleting the canvas {canvas}", deleted.get("error", "ok"))

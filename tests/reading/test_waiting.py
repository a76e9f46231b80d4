"""`wait` and `watch`."""

import asyncio
import json
import re
import signal
import subprocess
from functools import partial

import pytest

from agy_slack.fake.model import Quirks
from agy_slack.present.markdown import FOR_A_MODEL
from agy_slack.workspace.watching import ConversationWatch, NeedsMeWatch
from tests.support.loopback import COMMAND
from tests.support.world import DAY, HOUR, cursor_in, listed_ts
from tests.terminal.test_json import SCHEMA


def post_later(world, seconds, text="answer", **where):
    posted = []
    world.loop.call_later(seconds, lambda: posted.append(world.say(text, ago=0, **where)))
    return posted


def test_it_returns_as_soon_as_someone_else_posts(world):
    world.say("old", where=world.dm, ago=HOUR)
    mine = post_later(world, 3, by=world.me, where=world.dm)
    theirs = post_later(world, 20, where=world.dm)
    assert listed_ts(world.call("read", channel="@maya", wait=45)) == mine + theirs
    assert 20 < world.took < 23


def test_an_answer_that_came_before_the_wait_is_not_missed(world):
    world.say("question", where=world.dm, by=world.me, ago=30)
    answer = world.say(where=world.dm, ago=10)
    first = world.call("read", channel="@maya", wait=True)
    assert (listed_ts(first), world.took < 1) == ([answer], True)
    world.wait(5)
    between = world.say(where=world.dm, ago=1)
    assert listed_ts(world.call("read", cursor=cursor_in(first))) == [between]


def test_silence_ends_on_time_and_shows_the_last_message(world):
    last = world.say(ago=HOUR)
    text = world.call("read", channel="#eng", wait=45)
    assert text.startswith("Nobody else has posted in #eng")
    assert listed_ts(text) == [last]
    assert 42 < world.took <= 46
    assert world.network.throttled == 0


def test_a_thread_waits_for_its_own_replies(world):
    parent = world.say(by=world.me, ago=5)
    post_later(world, 3)
    reply = post_later(world, 9, thread=parent)
    assert listed_ts(world.call("read", channel="#eng", message=parent, wait=30)) == reply


def test_a_channel_counts_replies_even_under_an_old_parent(world):
    parent = world.say(ago=90 * DAY)
    for number in range(300):
        world.say(ago=DAY - number)
    reply = post_later(world, 5, thread=parent)
    assert listed_ts(world.call("read", channel="#eng", wait=45)) == reply


def test_a_failure_is_not_called_silence(world):
    world.call("read", channel="#eng")
    world.network.fail("conversations.history", "500", skip=2, times=None)
    text = world.call("read", channel="#eng", wait=20)
    assert text.startswith("Nobody else was seen to post")
    assert "Incomplete" in text


def test_a_burst_comes_in_parts_and_whole(world):
    posted = [world.say("word " * 30, ago=500 - number) for number in range(400)]
    pages = [world.call("read", channel="#eng", since="1h", wait=5)]
    while "There is more" in pages[-1]:
        pages.append(world.call("read", cursor=cursor_in(pages[-1])))
    assert [ts for page in pages for ts in listed_ts(page)] == posted


@pytest.mark.parametrize("arguments", [{"wait": 46}, {"wait": 5, "find": "x"}, {"wait": 5, "channel": "#eng,#ops"}])
def test_what_cannot_be_waited_for(world, arguments):
    assert re.search("wait", world.error("read", **{"channel": "#eng"} | arguments))


def watch_for(world, watch, seconds):
    async def run():
        end, found = world.loop.time() + seconds, []
        while world.loop.time() < end:
            news = await world.session.look(partial(watch.news, limits=FOR_A_MODEL.limits(22, 22_500)), 22)
            found += [message.ts for message in news.messages]
            await asyncio.sleep(watch.pause)
        return found

    return world.run(run())


@pytest.mark.parametrize("quirks", [Quirks(), Quirks.harsh(burst=1)], ids=["kind", "harsh"])
def test_a_long_watch_of_a_channel_shows_each_message_once_within_the_limits(world, quirks):
    world.slack.quirks = quirks
    parents = [world.say(ago=DAY), None, None]
    posts = [post_later(world, 5 + 97 * number, thread=parents[number % 3]) for number in range(70)]
    watch = ConversationWatch("#eng")
    assert watch_for(world, watch, 2 * HOUR) == [ts for [ts] in posts]
    assert world.network.throttled == 0
    assert len(watch._lookout.shown_to) <= 2


@pytest.mark.parametrize("quirks", [Quirks(), Quirks.harsh(burst=1)], ids=["kind", "harsh"])
def test_a_long_watch_for_what_needs_the_user(world, quirks):
    world.slack.quirks = quirks
    dms = [world.slack.add_dm(world.me, world.slack.add_user(f"p{number}")) for number in range(60)]
    mine = world.say(by=world.me, ago=DAY)
    world.say("<@U1> before the watch")
    kinds = [{"where": dms[0], "by": world.slack.user_id("p0")}, {"text": "<@U1> hi"}, {"thread": mine}]
    posts = [post_later(world, 5 + 200 * number, **kinds[number % 3]) for number in range(24)]
    post_later(world, 100, "not for me", where=world.ops)
    watch = NeedsMeWatch()
    assert sorted(watch_for(world, watch, 1.5 * HOUR)) == [ts for [ts] in posts]
    assert world.network.throttled == 0
    assert len(watch._shown) < len(posts)


def test_the_command_prints_a_line_of_json_for_each_batch_and_survives_a_failure(network):
    with subprocess.Popen(
        [*COMMAND, "watch", "eng", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            assert process.stderr.readline().startswith(b"Watching #eng.")
            network.fail("conversations.history", "500", times=3)
            ts = network.slack.post("C0ENG", "U0MAYA", "new")
            output = json.loads(process.stdout.readline())
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
            assert b"Still watching" in process.stderr.read()
        finally:
            process.kill()
    SCHEMA.validate(output)
    assert [message["ts"] for message in output["messages"]] == [ts]


def test_an_old_reply_is_not_an_answer(world):
    world.say(thread=world.say(ago=3 * DAY), ago=2 * DAY)
    assert world.call("read", channel="#eng", wait=5).startswith("Nobody else")


def test_a_busy_old_thread_does_not_hide_another(world):
    parents = [world.say(ago=days * DAY) for days in (90, 80)]
    for number in range(150):
        world.say(ago=DAY - number)
    replies = [world.say(thread=parents[min(number, 1)], ago=HOUR - number) for number in range(111)]
    text = world.call("read", channel="#eng", since="6h", wait=5)
    assert listed_ts(text) == replies
    assert "earlier ones by search" in text


@pytest.mark.parametrize("delay", [0.05, 0.12, 0.2])
def test_a_broadcast_that_comes_in_mid_poll_is_shown_once(world, delay):
    parent = world.say(ago=HOUR)
    cursor = cursor_in(world.call("read", channel="#eng", wait=1))
    reply = world.say(thread=parent, ago=0)
    broadcast = post_later(world, delay, thread=parent, subtype="thread_broadcast")
    first = world.call("read", cursor=cursor)
    second = world.result("read", cursor=cursor_in(first), wait=5).record
    assert listed_ts(first) + [message.ts for message in second.messages] == [reply, *broadcast]

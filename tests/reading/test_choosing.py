"""Lists of channels, `sort`, `find` and totals."""

import pytest

from tests.support.world import DAY, HOUR, cursor_in, listed_refs, listed_ts

LONG = "word " * 30


def test_five_channels_in_one_call(demo):
    names = ["#eng", "#ops", "#launch", "#support", "@maya"]
    together = demo.call("read", channel=",".join(names), since="today")
    assert demo.took < 1
    assert listed_ts(together) == [
        ts for name in names for ts in listed_ts(demo.call("read", channel=name, since="today"))
    ]


def test_a_busy_channel_crowds_out_no_other(world):
    for where in (world.eng, world.hr):
        for number in range(400):
            world.say(LONG, where=where, ago=HOUR - number)
    quiet = [world.say(where=world.ops, ago=2 * HOUR - number) for number in range(5)]
    result = world.result("read", channel="eng, ops, hr", since="today")
    eng, ops, hr = result.record.readings
    assert sorted(message.ts for message in ops.messages) == quiet
    assert abs(len(eng.messages) - len(hr.messages)) < 4
    assert len(result.text) > 20_000
    assert result.text.count("The window has 400 messages.") == 2


@pytest.mark.parametrize("typed", ["@maya,@li", "maya, li"])
def test_a_list_of_only_people_is_a_group_dm(world, typed):
    ts = world.say(where=world.slack.add_dm(world.me, world.maya, world.li))
    world.say(where=world.dm)
    assert listed_ts(world.call("read", channel=typed)) == [ts]


def test_one_channel_that_fails_is_named_and_retried(world):
    posted = [world.say(where=where) for where in (world.eng, world.ops)]
    world.call("whoami")
    world.network.fail("conversations.history", "429", skip=1, retry_after=40)
    first = world.call("read", channel="#eng,#ops,@li")
    assert "#ops: Incomplete" in first
    assert "no DM with @li" in first
    world.wait(60)
    assert listed_ts(first) + listed_ts(world.call("read", cursor=cursor_in(first))) == posted


def test_a_list_is_held_against_the_rules_and_its_limit(world):
    world.set(deny_channels="#hr")
    assert "deny list" in world.error("read", channel="#eng,#hr")
    assert "limit is 20" in world.error("read", channel=",".join(f"#c{number}" for number in range(21)))


def test_oldest_keeps_the_start(world):
    posted = [world.say(LONG, ago=DAY - number) for number in range(1500)]
    first = world.call("read", channel="#eng", since="7d", sort="oldest")
    assert listed_ts(first) == posted[: len(listed_ts(first))]
    assert "The window has 1,500 messages." in first
    assert listed_ts(world.call("read", channel="#eng", sort="oldest", limit=3)) == posted[:3]


def test_oldest_and_find_work_in_a_thread(world):
    parent = world.say(ago=DAY)
    replies = [world.say(f"{LONG} n{number}.", thread=parent, ago=HOUR - number) for number in range(400)]
    pages = world.pages("read", channel="#eng", message=parent, sort="oldest")
    assert [ts for page in pages for ts in listed_ts(page)] == [parent, *replies]
    assert "The thread has 400 replies." in pages[0]
    assert listed_ts(world.call("read", channel="#eng", message=parent, find="N77.")) == [replies[77]]


def test_find_matches_what_would_be_shown(world):
    parent = world.say("nothing here", ago=HOUR)
    wanted = [
        world.say("The *DB*  is down", thread=parent, ago=50),
        world.say("", attachments=[{"text": "db is DOWN"}], ago=40),
    ]
    mention = world.say("ask <@U3>", ago=30)
    text = world.call("read", channel="#eng", find="db is down")
    assert listed_ts(text) == wanted
    assert "[earlier parent]: nothing here" in text
    assert "of 4 looked through" in text
    assert listed_ts(world.call("read", channel="#eng", find="@li")) == [mention]


def test_find_tells_nothing_of_a_hidden_forward(world):
    world.say("fyi", attachments=[{"is_share": True, "channel_id": world.hr, "text": "salaries"}])
    world.set(deny_channels="#hr")
    assert listed_ts(world.call("read", channel="#eng", find="salaries")) == []


def test_a_closed_thread_says_who_replied_last_and_when(world):
    parent = world.say(ago=HOUR)
    for ago, by in ((300, world.maya), (200, world.li), (100, world.maya), (60, world.li)):
        world.say(thread=parent, ago=ago, by=by)
    assert "[4 replies, last by @li 15:29]" in world.call("read", channel="#eng", threads=False)


def test_a_message_can_be_the_start_of_a_window(world):
    posted = [world.say(ago=ago) for ago in (300, 200, 100)]
    ref = listed_refs(world.call("read", channel="#eng"))[1]
    assert listed_ts(world.call("read", channel="#eng", since=ref)) == posted[1:]


@pytest.mark.parametrize(("between", "second_author"), [(1500, "U2"), (6000, "U3")])
def test_two_replies_under_old_parents_that_search_merges(world, between, second_author):
    world.slack.quirks.search_merges_within = 60
    parents = [world.say(ago=days * DAY) for days in (200, 190)]
    for number in range(between):
        world.say(ago=30 * DAY - number)
    replies = [world.say(thread=parents[0], ago=630), world.say(thread=parents[1], ago=600, by=second_author)]
    assert listed_ts(world.call("read", channel="#eng", since="today")) == replies


@pytest.mark.parametrize(("channels", "words"), [(20, 260), (5, 2700)])
def test_long_messages_in_many_channels_wait_their_turn(world, channels, words):
    ids = [world.slack.add_channel(f"c{number}", [world.me, world.maya]) for number in range(channels)]
    posted = [world.say("word " * words, where=where) for where in ids]
    pages = world.pages("read", channel=",".join(ids))
    assert "No room yet for: #c" in pages[0]
    assert sorted(ts for page in pages for ts in listed_ts(page)) == posted


@pytest.mark.parametrize("typed", ["eng,eng", "eng,", "#eng, C1"])
def test_a_list_of_one(world, typed):
    ts = world.say()
    assert listed_ts(world.call("read", channel=typed)) == [ts]


def test_find_takes_marks_in_its_text_literally(world):
    world.say("23 in a.py")
    wanted = world.say("2*3 in *.py")
    for text in ("2*3", "*.py"):
        assert listed_ts(world.call("read", channel="#eng", find=text)) == [wanted]
